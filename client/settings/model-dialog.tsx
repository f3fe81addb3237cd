import { useState } from 'react';
import type { LibraryView, ModelInfo, ModelTest, Prices, ProviderInfo } from '../../shared/api/models.ts';
import { callApi, readApi } from '../session/api.ts';
import { refreshStatus } from '../session/session.ts';
import { useApi } from '../session/use-api.ts';
import { askFirst, askIfChanged } from '../ui/ask-first.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { ErrorText, Field, LinesField, More, SelectField, textIn } from '../ui/field.tsx';
import { Spinner } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { ConnectionFields, hiddenName, leavesHost } from './connection-fields.tsx';
import { ModelField } from './model-field.tsx';
import { entryIn, PRICE_LABELS } from './model-form.ts';
import type { Write } from './resource.tsx';
import { TestResult } from './test-result.tsx';

interface Props {
  /** The one to edit. */
  model?: ModelInfo;
  write?: Write;
  onClose(): void;
}

const writeAlone: Write = (...request) => callApi(...request).then(refreshStatus);

/** Adds a model to the library or edits one, in the settings and on the first run. */
export function ModelDialog({ write = writeAlone, onClose, ...opened }: Props) {
  // The form stays on the entry as it was opened.
  const [model] = useState(opened.model);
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
  const [testing, setTesting] = useState(false);
  const { busy, error, submit } = useAction();
  const provider = providers.find((other) => other.id === id);
  // What was saved for one provider says nothing of another.
  const saved = id === (model?.entry.provider ?? '') ? model : undefined;

  async function save(form: FormData): Promise<void> {
    const entry = entryIn(form);
    const keepKey = form.has('keepKey');
    setTest(undefined);
    setTesting(form.has('test'));
    if (form.has('test')) return setTest(await readApi('models/test', 'POST', { name: model?.name, entry, keepKey }));
    const name = model?.name ?? textIn(form, 'name') ?? entry.model;
    const { models, agents } = await readApi<LibraryView>('models');
    if (!model && [...models, ...agents].some((other) => other.name === name))
      throw new Error(`The library already has ${name}. Give this one another name, under More.`);
    if (model) await askIfChanged(name, model.entry, models.find((other) => other.name === name)?.entry);
    const hidden = model?.hidden;
    if (leavesHost(hidden, entry.baseUrl ?? provider?.baseUrl) && !keepKey && !entry.apiKey) {
      const text = `It was saved for ${hidden?.origin}, and does not go to another host unless you say so.`;
      await askFirst({ title: `Erase the saved ${hiddenName(hidden)}?`, verb: 'Erase and save', text });
    }
    await write('models/entry', 'PUT', { name, entry, keepKey });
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
        <ConnectionFields provider={provider} saved={saved?.entry} hidden={model?.hidden} />
        <ModelField entryName={model?.name} saved={saved} />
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
      <TestResult test={test} testing={busy && testing} />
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
