import { useState } from 'react';
import type { ModelInfo, ProviderInfo } from '../../shared/api/models.ts';
import { Field } from '../ui/field.tsx';
import { Tick } from '../ui/tick.tsx';
import { KeyField } from './key-field.tsx';

interface Props {
  provider?: ProviderInfo;
  /** The entry as it is saved, if it is this provider's. */
  saved?: ModelInfo['entry'];
  hidden: ModelInfo['hidden'];
}

/** Whether the model would move away from the host that its key was saved for. */
export function leavesHost(hidden: ModelInfo['hidden'], baseUrl?: string | null): boolean {
  return hidden !== undefined && !(baseUrl && URL.canParse(baseUrl) && new URL(baseUrl).origin === hidden.origin);
}

export const hiddenName = (hidden: ModelInfo['hidden']): string => (hidden?.key ? 'key' : 'password or query');

/** Gives its form the fields `baseUrl` and `apiKey`, and `keepKey` when the host changes. */
export function ConnectionFields({ provider, saved, hidden }: Props) {
  const [baseUrl, setBaseUrl] = useState(saved?.baseUrl ?? '');
  const [keepKey, setKeepKey] = useState(false);
  const moves = leavesHost(hidden, baseUrl.trim() || provider?.baseUrl);
  const hasKey = hidden?.key && (!moves || keepKey);
  const needsKey = provider && !saved && !provider.local && !provider.hasKey && !baseUrl.trim();
  return (
    <>
      <Field
        label="Base URL"
        name="baseUrl"
        type="url"
        required={!provider?.baseUrl}
        value={baseUrl}
        onChange={({ target }) => setBaseUrl(target.value)}
        placeholder={provider?.baseUrl ?? 'https://…/v1'}
      />
      <KeyField
        required={needsKey && !hasKey}
        saved={hasKey}
        variable={saved?.apiKey}
        placeholder={keyAdvice(provider)}
      />
      {moves && (
        <Tick name="keepKey" checked={keepKey} onChange={setKeepKey}>
          Send the {hiddenName(hidden)} saved for {hidden?.origin} to the new host
        </Tick>
      )}
    </>
  );
}

function keyAdvice(provider?: ProviderInfo): string | undefined {
  if (!provider || provider.local) return 'A local server may need none';
  return provider.hasKey ? `Not needed: ${provider.keyVariable} is set` : undefined;
}
