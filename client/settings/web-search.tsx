import { useState } from 'react';
import type { Settings } from '../../shared/settings.ts';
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

function Search({ search, change }: { search: Settings['search']; change: Change }) {
  const [provider, setProvider] = useState<string>(search?.provider ?? '');
  const { busy, error, submit } = useAction();
  // One provider's key and address must never go to another.
  const saved = provider === search?.provider ? search : undefined;
  const hidden = saved?.apiKey !== undefined && !isVariable(saved.apiKey);
  function save(form: FormData): Promise<void> {
    const url = textIn(form, 'url') ?? saved?.url ?? null;
    return change({
      search: provider ? { provider, url, apiKey: textIn(form, 'apiKey') ?? saved?.apiKey ?? null } : null,
    });
  }
  return (
    <form onSubmit={submit(save)} className="space-y-3">
      <SelectField
        label="Search provider"
        value={provider}
        onChange={({ target }) => setProvider(target.value)}
        options={[
          ['', 'None'],
          ['searxng', 'SearXNG'],
          ['brave', 'Brave'],
          ['tavily', 'Tavily'],
        ]}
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
