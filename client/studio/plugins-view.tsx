import { Puzzle, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { originOf } from '../../shared/api/library/plugin-summary.ts';
import type { PluginDetails, PluginList, PluginPreview, PluginSource } from '../../shared/api/library/plugins.ts';
import { callApi, readApi } from '../session/api.ts';
import { useWatched } from '../session/use-api.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Blank, Empty } from '../ui/empty.tsx';
import { ErrorText, Field, textIn } from '../ui/field.tsx';
import { Fold } from '../ui/fold.tsx';
import { Confirm, FormDialog } from '../ui/form-dialog.tsx';
import { Group } from '../ui/group.tsx';
import { Spinner, Tag } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { PluginContents, PluginOrigin } from './plugin-contents.tsx';

type Choices = Extract<PluginPreview, { choices: unknown }>['choices'];
type Preview = Extract<PluginPreview, { id: string }>;

export function PluginsView() {
  const { body, error, reload, replace } = useWatched<PluginList>('plugins');
  const [removing, setRemoving] = useState<string>();
  const remove = async (name: string) => replace(await readApi(`plugins/${encodeURIComponent(name)}`, 'DELETE'));

  if (!body) return <Blank error={error} />;
  return (
    <div className="flex-1 overflow-y-auto">
      <div className="column space-y-6 py-6">
        <AddPlugin onInstalled={reload} />
        {body.plugins.length === 0 ? (
          <Empty icon={Puzzle} title="No plugins yet">
            <p>A Claude Code plugin adds commands, skills, roles, hooks and MCP servers to every workspace.</p>
          </Empty>
        ) : (
          <Group title="Installed" about="To update one, add it again.">
            {body.plugins.map((plugin) => (
              <Installed key={plugin.name} plugin={plugin} onRemove={() => setRemoving(plugin.name)} />
            ))}
          </Group>
        )}
      </div>
      {removing && (
        <Confirm
          title={`Remove ${removing}?`}
          verb="Remove"
          onConfirm={() => remove(removing)}
          onClose={() => setRemoving(undefined)}
        >
          <p>All that it added goes, and so does any data that it has kept.</p>
        </Confirm>
      )}
    </div>
  );
}

const Installed = ({ plugin, onRemove }: { plugin: PluginDetails; onRemove(): void }) => (
  <article aria-label={plugin.name} className="space-y-1">
    <header className="flex items-center gap-2">
      <p className="truncate font-medium">{plugin.name}</p>
      {plugin.items.some(({ state }) => state === 'broken') && <Tag tone="bad">Has broken files</Tag>}
      <IconButton icon={Trash2} label={`Remove ${plugin.name}`} className="ml-auto" onClick={onRemove} />
    </header>
    <p className="line-clamp-3 wrap-anywhere">{plugin.description}</p>
    <PluginOrigin plugin={plugin} />
    <Fold title="What it adds">
      <PluginContents plugin={plugin} />
    </Fold>
  </article>
);

function AddPlugin({ onInstalled }: { onInstalled(): void }) {
  const { busy, error, run, submit } = useAction();
  const [marketplace, setMarketplace] = useState<{ source: string; choices: Choices }>();
  const [preview, setPreview] = useState<Preview>();

  async function look(asked: PluginSource): Promise<void> {
    if (!asked.name) setMarketplace(undefined);
    const found = await readApi<PluginPreview>('plugin-previews', 'POST', asked);
    if ('choices' in found) setMarketplace({ ...asked, ...found });
    else setPreview(found);
  }
  function close({ id }: Preview): void {
    setPreview(undefined);
    // One that is not discarded expires.
    callApi(`plugin-previews/${id}`, 'DELETE').catch(() => {});
  }

  return (
    <>
      <form onSubmit={submit((form) => look({ source: textIn(form, 'source') ?? '' }))} className="space-y-2">
        <div className="grid grid-cols-[1fr_auto] items-end gap-2">
          <Field name="source" label="Plugin or marketplace" placeholder="OWNER/REPO, a git URL or a folder" required />
          <Button type="submit" look="primary" disabled={busy}>
            {busy && <Spinner />} Preview
          </Button>
        </div>
        <ErrorText>{error}</ErrorText>
      </form>
      {marketplace && (
        <Marketplace
          choices={marketplace.choices}
          busy={busy}
          onPick={(name) => run(() => look({ source: marketplace.source, name }))}
        />
      )}
      {preview && (
        <FormDialog
          title={`Install ${preview.plugin.name}?`}
          verb="Install"
          onSubmit={() => callApi('plugins', 'POST', { id: preview.id }).then(onInstalled)}
          onClose={() => close(preview)}
        >
          <div className="space-y-1 text-sm wrap-anywhere">
            <p className="line-clamp-4">{preview.plugin.description}</p>
            <PluginOrigin plugin={preview.plugin} />
            {preview.replaces && <p className="text-warn">It replaces the installed {originOf(preview.replaces)}.</p>}
          </div>
          <PluginContents plugin={preview.plugin} />
        </FormDialog>
      )}
    </>
  );
}

function Marketplace({ choices, busy, onPick }: { choices: Choices; busy: boolean; onPick(name: string): void }) {
  const [filter, setFilter] = useState('');
  const words = filter.toLowerCase().split(' ');
  const fits = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const shown = choices
    .filter(({ name, description }) => fits(`${name} ${description}`))
    .sort((a, b) => Number(fits(b.name)) - Number(fits(a.name)));
  const search = (
    <input
      type="search"
      aria-label="Find a plugin"
      placeholder="Find a plugin"
      value={filter}
      onChange={({ target }) => setFilter(target.value)}
      className="field h-8 max-w-40 text-sm"
    />
  );
  return (
    <Group title="In this marketplace" action={search}>
      <div className="max-h-80 overflow-y-auto p-1!">
        {shown.length === 0 && <p className="px-3 py-2 text-muted">No plugin matches.</p>}
        {shown.map(({ name, description }, index) => (
          <button
            key={index}
            type="button"
            disabled={busy}
            onClick={() => onPick(name)}
            className="block w-full rounded-lg px-3 py-2 text-left hover:bg-wash"
          >
            <span className="block truncate font-medium">{name}</span>
            <span className="block truncate text-muted">{description}</span>
          </button>
        ))}
      </div>
    </Group>
  );
}
