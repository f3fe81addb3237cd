import { useState } from 'react';
import type { ModelInfo, OfferedModels } from '../../shared/api/models.ts';
import { readApi } from '../session/api.ts';
import { Button } from '../ui/button.tsx';
import { Option } from '../ui/chip.tsx';
import { ErrorText, Field, labelled } from '../ui/field.tsx';
import { Spinner } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { connectionIn } from './model-form.ts';

/** The model's name, typed or picked from those that the provider lists. */
export function ModelField({ entryName, saved }: { entryName?: string; saved?: ModelInfo }) {
  const [name, setName] = useState(saved?.entry.model ?? '');
  const [offered, setOffered] = useState<string[]>();
  const { busy, error, run } = useAction();
  const shown = offered?.filter(
    (other) => offered.includes(name) || other.toLowerCase().includes(name.trim().toLowerCase()),
  );
  async function list(form: HTMLFormElement): Promise<void> {
    const fields = new FormData(form);
    const body = { name: entryName, entry: connectionIn(fields), keepKey: fields.has('keepKey') };
    const answer = await readApi<OfferedModels>('models/offered', 'POST', body).catch((failure) =>
      Promise.reject(labelled(failure, form)),
    );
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
