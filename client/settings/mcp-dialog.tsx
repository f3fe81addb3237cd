import { useState } from 'react';
import type { McpEntry, McpList, McpServer } from '../../shared/api/mcp.ts';
import { inWorkspace, readApi } from '../session/api.ts';
import { useWorkspace } from '../session/session.ts';
import { askFirst, askIfChanged } from '../ui/ask-first.tsx';
import { Field, LinesField, More, NOT_BLANK, textIn } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Tick } from '../ui/tick.tsx';
import { entryIn, isAddress, linesOf, targetOf } from './mcp-form.ts';

interface Props {
  /** The one to edit. */
  server?: McpServer;
  save(name: string, entry: McpEntry): Promise<void>;
  onClose(): void;
}

const hostOf = (url = ''): string => url.replace(/^(\w+:\/\/)(?:[^/?#]*@)?([^/?#]*).*/, '$1$2');

/** Asks about what an edit does besides what the form shows. */
async function askAboutSecrets(before: McpEntry, after: McpEntry): Promise<void> {
  const switches = !before.url !== !after.url;
  const lost = Object.keys((before.url ? before.headers : before.env) ?? {}).join(', ');
  if (switches && lost) {
    const [what, why] = before.url
      ? ['headers', 'A command has no headers']
      : ['environment', 'An address has no environment'];
    await askFirst({
      title: `Erase the saved ${what}?`,
      verb: 'Erase and save',
      text: `${why}, so this erases ${lost}.`,
    });
  }
  const carried = Object.entries(after.headers ?? {}).filter(([name, value]) => before.headers?.[name] === value);
  if (after.url && carried.length > 0 && hostOf(before.url) !== hostOf(after.url)) {
    const text = `The values of ${carried.map(([name]) => name).join(', ')} were saved for ${hostOf(before.url)}.`;
    await askFirst({ title: `Send the saved headers to ${hostOf(after.url)}?`, verb: 'Send them there', text });
  }
}

export function McpDialog({ server, save, onClose }: Props) {
  const list = inWorkspace('mcp', useWorkspace());
  const [entry] = useState(server?.entry ?? {});
  const [target, setTarget] = useState(targetOf(entry));
  // A saved address may begin with a variable.
  const remote = isAddress(target) || (entry.url !== undefined && target.startsWith('$'));
  async function submit(form: FormData): Promise<void> {
    const edited = entryIn(form, remote, entry);
    const name = server?.name ?? textIn(form, 'name') ?? '';
    const { servers, refused } = await readApi<McpList>(list);
    const own = servers.find((other) => other.source === 'user' && other.name === name);
    const taken = own ?? refused.find((other) => other.name === name);
    if (server) await askIfChanged(name, entry, own?.entry);
    else if (taken) throw new Error(`${taken.file} already has a server named ${name}. Choose another “Name”.`);
    await askAboutSecrets(entry, edited);
    await save(name, edited);
  }
  return (
    <FormDialog
      title={server ? `Edit ${server.name}` : 'Add an MCP server'}
      aside={
        <Tick name="enabled" defaultChecked={entry.enabled !== false}>
          Enabled
        </Tick>
      }
      onSubmit={submit}
      onClose={onClose}
    >
      {!server && (
        <Field label="Name" name="name" required pattern={NOT_BLANK} hint="Its tools are called mcp__NAME__TOOL." />
      )}
      <Field
        label="Command or address"
        name="target"
        data-fields="command args url"
        required
        value={target}
        onChange={(event) => setTarget(event.target.value)}
        placeholder="npx -y some-server, or https://example.com/mcp"
        hint={
          remote
            ? 'If it needs a sign-in, Muster offers that once you connect.'
            : 'A command runs outside the sandbox, with all your rights.'
        }
      />
      {remote ? (
        <LinesField
          key="headers"
          label="Headers"
          name="headers"
          defaultValue={linesOf(entry, 'headers')}
          placeholder="Authorization: Bearer …"
        />
      ) : (
        <LinesField
          key="env"
          label="Environment"
          name="env"
          defaultValue={linesOf(entry, 'env')}
          placeholder="NAME=value, one to a line"
        />
      )}
      <More>
        <div className="grid grid-cols-2 gap-3">
          <Field label="Only these tools" name="includeTools" defaultValue={entry.includeTools?.join(', ')} />
          <Field label="Not these tools" name="excludeTools" defaultValue={entry.excludeTools?.join(', ')} />
          <Field
            label="Seconds for a call"
            name="timeoutSeconds"
            type="number"
            min={0}
            step="any"
            defaultValue={entry.timeoutSeconds}
            placeholder="25"
          />
          {remote && (
            <>
              <Field label="OAuth client ID" name="clientId" defaultValue={entry.oauth?.clientId} />
              <Field label="OAuth client secret" name="clientSecret" defaultValue={entry.oauth?.clientSecret} />
            </>
          )}
          {!remote && <Field label="Working folder" name="cwd" defaultValue={entry.cwd} />}
        </div>
      </More>
    </FormDialog>
  );
}
