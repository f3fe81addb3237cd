import { type SubmitEvent, useState } from 'react';
import { messageOf } from '../../shared/util/text.ts';
import { labelled } from './field.tsx';
import { holdPress } from './press-once.ts';

/** Runs what a button or form does, and keeps its error to show beside it. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();

  function run(action: () => Promise<unknown>): void {
    setBusy(true);
    setError(undefined);
    const ended = Promise.resolve()
      .then(action)
      .catch((failure) => setError(messageOf(failure)))
      .finally(() => setBusy(false));
    holdPress(ended);
  }

  /** For `onSubmit`. Unlike a form's `action`, it leaves what was typed in place after a failure. */
  const submit =
    (action: (form: FormData) => Promise<unknown>) =>
    (event: SubmitEvent<HTMLFormElement>): void => {
      event.preventDefault();
      const form = event.currentTarget;
      const fields = new FormData(form, event.nativeEvent.submitter);
      run(async () => {
        try {
          await action(fields);
        } catch (failure) {
          throw labelled(failure, form);
        }
      });
    };

  return { busy, error, run, submit };
}
