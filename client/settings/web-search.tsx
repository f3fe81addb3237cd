import { useState } from 'react';
import type { Settings } from '../../shared/api/settings.ts';
import { askFirst } from '../ui/ask-first.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorText, Field, SelectField, textIn } from '../ui/field.tsx';
import { Group } from '../ui/group.tsx';
import { useAction } from '../ui/use-action.ts';
import { isVariable, KeyField } from './key-field.tsx';
import { type Change, WithSettings } from './resource.tsx';

export const WebSearch = () => (
  <WithSettings>
    {({ search }, change) => (
      <Group title="Provider" about="Until one is set, agents say that they could not search.">
        <Search key={JSON.stringify(search)} search={search} change={change} />
      </Group>
    )}
  </WithSettings>
);

const PROVIDERS = { searxng: 'SearXNG', brave: 'Brave', tavily: 'Tavily' };

function Search({ search, change }: { search: Settings['search']; change: Change }) {
  const [provider, setProvider] = useState<string>(search?.provider ?? '');
  const { busy, error, submit } = useAction();
  // One provider's key and address must never go to another.
  const saved = provider === search?.provider ? search : undefined;
  const hidden = saved?.apiKey !== undefined && !isVariable(saved.apiKey);
  const save = (form: FormData): Promise<void> =>
    change(async ({ search: now }) => {
      const kept = provider === now?.provider ? now : undefined;
      const lost = kept ? [] : [now?.apiKey && 'its API key', now?.url && `its address, ${now.url}`].filter(Boolean);
      if (now && lost.length > 0) {
        const text = `This erases ${lost.join(' and ')}.`;
        await askFirst({ title: `Stop using ${PROVIDERS[now.provider]}?`, verb: 'Erase and save', text });
      }
      const url = textIn(form, 'url') ?? kept?.url ?? null;
      return { search: provider ? { provider, url, apiKey: textIn(form, 'apiKey') ?? kept?.apiKey ?? null } : null };
    });
  return (
    <form onSubmit={submit(save)} className="space-y-3">
      <SelectField
        label="Search provider"
        value={provider}
        onChange={({ target }) => setProvider(target.value)}
        options={[['', 'None'], ...Object.entries(PROVIDERS)]}
      />
      {provider === 'searxng' ? (
        <Field
          label="Address"
          name="url"
          type="url"
          required
          defaultValue={saved?.url}
          hint="Its JSON format must be switched on."
        />
      ) : (
        provider && (
          <KeyField key={provider} required={!hidden} saved={hidden} variable={hidden ? undefined : saved?.apiKey} />
        )
      )}
      <ErrorText>{error}</ErrorText>
      <Button type="submit" disabled={busy}>
        Save
      </Button>
    </form>
  );
}
