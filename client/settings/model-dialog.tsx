import { useState } from 'react';
import type {
  LibraryView,
  ModelInfo,
  ModelTest,
  OfferedModels,
  Prices,
  ProviderInfo,
} from '../../shared/api-models.ts';
import { callApi, readApi } from '../session/api.ts';
import { refreshStatus } from '../session/session.ts';
import { useApi } from '../session/use-api.ts';
import { Button } from '../ui/button.tsx';
import { Option } from '../ui/chip.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { ErrorText, Field, LinesField, More, SelectField, textIn } from '../ui/field.tsx';
import { Spinner } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { KeyField } from './key-field.tsx';
import { connectionIn, entryIn, PRICE_LABELS } from './model-form.ts';
import type { Write } from './resource.tsx';

interface Props {
  /** The one to edit. */
  model?: ModelInfo;
  write?: Write;
  onClose(): void;
}

const writeAlone: Write = (...request) => callApi(...request).then(refreshStatus);

/** Adds a model to the library or edits one, in the settings and on the first run. */
export function ModelDialog({ model, write = writeAlone, onClose }: Props) {
  const { body, error } = useApi<{ providers: ProviderInfo[] }>('models/providers');
  if (!body && !error) return null;
  return (
    <Dialog title={model ? `Edit ${model.name}` : 'Connect a model'} onClose={onClose}>
      {body ? (
        <ModelForm model={model} providers={body.providers} write={write} onClose={onClose} />
      ) : (
        <ErrorText>{error}</ErrorText>
      )}
    </Dialog>
  );
}

function ModelForm({ model, providers, write, onClose }: Props & { providers: ProviderInfo[]; write: Write }) {
  const [id, setId] = useState(
    model ? (model.entry.provider ?? '') : ((providers.find(({ hasKey }) => hasKey) ?? providers[0])?.id ?? ''),
  );
  const [test, setTest] = useState<ModelTest>();
  const { busy, error, submit } = useAction();
  const provider = providers.find((other) => other.id === id);
  // What was saved for one provider says nothing of another.
  const saved = id === (model?.entry.provider ?? '') ? model : undefined;

  async function save(form: FormData): Promise<void> {
    const entry = entryIn(form);
    setTest(undefined);
    if (form.has('test')) return setTest(await readApi('models/test', 'POST', { name: model?.name, entry }));
    const name = model?.name ?? textIn(form, 'name') ?? entry.model;
    if (!model && (await readApi<LibraryView>('models')).models.some((other) => other.name === name))
      throw new Error(`The library already has ${name}. Give this one another name, under More.`);
    await write('models/entry', 'PUT', { name, entry });
    onClose();
  }

  return (
    <form onSubmit={submit(save)} onChange={() => setTest(undefined)} className="space-y-3">
      <SelectField
        label="Provider"
        name="provider"
        value={id}
        onChange={({ target }) => setId(target.value)}
        options={[...providers.map(({ id, name }) => [id, name] as const), ['', 'Another that speaks the OpenAI API']]}
      />
      <div key={id} className="space-y-3">
        <Field
          label="Base URL"
          name="baseUrl"
          type="url"
          required={!provider?.baseUrl}
          defaultValue={saved?.entry.baseUrl}
          placeholder={provider?.baseUrl ?? 'https://…/v1'}
        />
        <KeyField
          saved={saved?.hasKey && !provider?.hasKey}
          variable={saved?.entry.apiKey}
          placeholder={keyAdvice(provider)}
        />
        <ModelField saved={saved} />
      </div>
      <More startsOpen={Boolean(model)}>
        <div className="grid grid-cols-2 gap-3">
          <Field
            label="Name in the library"
            name="name"
            disabled={Boolean(model)}
            defaultValue={model?.name}
            placeholder="The model’s own"
          />
          <Field
            label="Context window"
            name="contextWindow"
            type="number"
            min={1}
            defaultValue={model?.entry.contextWindow}
            placeholder={model?.windowKnown ? String(model.contextWindow) : 'In tokens'}
          />
        </div>
        <fieldset className="grid grid-cols-2 gap-x-3 gap-y-2 sm:grid-cols-4">
          <legend className="mb-1 text-xs text-muted">
            Dollars for a million tokens. Left empty, published prices serve where known.
          </legend>
          {(Object.keys(PRICE_LABELS) as (keyof Prices)[]).map((key) => (
            <Field
              key={key}
              label={PRICE_LABELS[key]}
              name={key}
              type="number"
              min={0}
              step="any"
              defaultValue={model?.entry.prices?.[key]}
              placeholder={model?.prices?.[key]?.toString()}
            />
          ))}
        </fieldset>
        <LinesField
          label="Quirks, as JSON"
          name="quirks"
          defaultValue={JSON.stringify(model?.entry.quirks, null, 2)}
          placeholder='{ "api": "chat", "images": false }'
        />
      </More>
      <ErrorText>{error}</ErrorText>
      <TestResult test={test} />
      {/* Enter presses the first button, which is to be Save. */}
      <div className="flex flex-row-reverse items-center gap-2 pt-1">
        <Button type="submit" look="primary" disabled={busy}>
          Save
        </Button>
        <Button type="submit" name="test" disabled={busy}>
          Test
        </Button>
        {busy && <Spinner />}
      </div>
    </form>
  );
}

function keyAdvice(provider?: ProviderInfo): string | undefined {
  if (!provider || provider.local) return 'A local server may need none';
  return provider.hasKey ? `Not needed: ${provider.keyVariable} is set` : undefined;
}

/** The model's name, typed or picked from those that the provider lists. */
function ModelField({ saved }: { saved?: ModelInfo }) {
  const [name, setName] = useState(saved?.entry.model ?? '');
  const [offered, setOffered] = useState<string[]>();
  const { busy, error, run } = useAction();
  const shown = offered?.filter(
    (other) => offered.includes(name) || other.toLowerCase().includes(name.trim().toLowerCase()),
  );
  async function list(form: HTMLFormElement): Promise<void> {
    const answer = await readApi<OfferedModels>('models/offered', 'POST', {
      name: saved?.name,
      entry: connectionIn(new FormData(form)),
    });
    if (!answer.ok) throw new Error(answer.message);
    setOffered(answer.models);
  }
  return (
    <div className="space-y-2">
      <div className="grid grid-cols-[1fr_auto] items-end gap-2">
        <Field
          label="Model"
          name="model"
          required
          value={name}
          onChange={({ target }) => setName(target.value)}
          placeholder="Its name at the provider"
        />
        <Button disabled={busy} onClick={({ currentTarget: { form } }) => form && run(() => list(form))}>
          {busy && <Spinner />} List models
        </Button>
      </div>
      <ErrorText>{error}</ErrorText>
      {shown && (
        <div className="max-h-40 overflow-y-auto rounded-lg border p-1">
          {shown.map((other) => (
            <Option key={other} chosen={other === name} onClick={() => setName(other)}>
              {other}
            </Option>
          ))}
          {shown.length === 0 && <p className="px-2 py-1 text-sm text-muted">The provider lists no such model.</p>}
        </div>
      )}
    </div>
  );
}

export const TestResult = ({ test }: { test?: ModelTest }) => (
  <p role="status" className={`text-sm empty:hidden ${test?.ok ? 'text-good' : 'text-bad'}`}>
    {test?.message}
  </p>
);
