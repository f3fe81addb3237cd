import { type ComponentProps, type SubmitEvent, useState } from 'react';
import type { ModelTest, ServerStatus } from '../../shared/api.ts';
import { messageOf } from '../../shared/text.ts';
import { closeOverlays } from '../app/layout.ts';
import { callApi, readApi } from '../session/api.ts';
import { refreshStatus } from '../session/session.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Spinner } from '../ui/marks.tsx';

export function ModelDialog({ current }: { current: ServerStatus['model'] }) {
  const [busy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<ModelTest>();

  async function submit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const read = (name: string) => String(form.get(name)).trim() || undefined;
    const contextWindow = Number(read('contextWindow')) || undefined;
    const model = { baseUrl: read('baseUrl'), apiKey: read('apiKey'), model: read('model'), contextWindow };
    setBusy(true);
    setOutcome(undefined);
    try {
      if (event.nativeEvent.submitter?.getAttribute('name') === 'test')
        setOutcome(await readApi('model/test', 'POST', model));
      else await callApi('model', 'PUT', model).then(refreshStatus).then(closeOverlays);
    } catch (error) {
      setOutcome({ ok: false, message: messageOf(error) });
    }
    setBusy(false);
  }

  return (
    <Dialog title="Connect a model" onClose={closeOverlays}>
      <form onSubmit={submit} onChange={() => setOutcome(undefined)} className="space-y-3">
        {current?.source === 'environment' && (
          <p className="text-sm text-muted">
            MUSTER_MODEL sets the model. Start Muster without it to save another here.
          </p>
        )}
        <Field
          label="Base URL"
          name="baseUrl"
          type="url"
          required
          defaultValue={current?.baseUrl ?? 'https://api.openai.com/v1'}
        />
        <Field
          label="API key"
          name="apiKey"
          type="password"
          placeholder={current ? 'Enter it again, if the server needs one' : 'A local server may need none'}
        />
        <Field
          label="Model"
          name="model"
          required
          defaultValue={current?.model}
          placeholder="Its name at the provider"
        />
        <Field label="Context window" name="contextWindow" type="number" min={1} placeholder="In tokens (optional)" />
        <p role="status" className={`text-sm empty:hidden ${outcome?.ok ? 'text-good' : 'text-bad'}`}>
          {outcome?.message}
        </p>
        <div className="flex items-center justify-end gap-2 pt-1">
          {busy && <Spinner />}
          <Button type="submit" name="test" disabled={busy}>
            Test
          </Button>
          <Button type="submit" look="primary" disabled={busy || current?.source === 'environment'}>
            Save
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function Field({ label, ...input }: ComponentProps<'input'> & { label: string }) {
  return (
    <label className="block">
      <span className="text-sm font-medium">{label}</span>
      <input autoComplete="off" spellCheck={false} className="field mt-1 py-1.5" {...input} />
    </label>
  );
}
