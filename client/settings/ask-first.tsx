import { useEffect } from 'react';
import { Confirm } from '../ui/form-dialog.tsx';
import { createStore } from '../ui/store.ts';

interface Question {
  title: string;
  /** The words on the button that goes ahead. */
  verb: string;
  /** What would be lost, by name. */
  text: string;
}

const asking = createStore<{ open?: Question & { answer(agreed: boolean): void } }>({});

/** Asks in the middle of an action. On Cancel the action fails without a message, so its form keeps what was typed. */
export async function askFirst(question: Question): Promise<void> {
  const agreed = await new Promise<boolean>((answer) => asking.set({ open: { ...question, answer } }));
  asking.set({ open: undefined });
  if (!agreed) throw new Error();
}

export function OpenQuestion() {
  const open = asking.use('open');
  // Leaving the settings is a Cancel.
  useEffect(() => () => asking.get().open?.answer(false), []);
  if (!open) return null;
  const { title, verb, text, answer } = open;
  return (
    <Confirm title={title} verb={verb} onConfirm={async () => answer(true)} onClose={() => answer(false)}>
      <p>{text}</p>
    </Confirm>
  );
}
