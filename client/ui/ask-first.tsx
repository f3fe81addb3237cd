import { useEffect } from 'react';
import { Confirm } from './form-dialog.tsx';
import { createStore } from './store.ts';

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

/** A form saves all of its fields, so it would undo what someone else has saved since it was opened. */
export async function askIfChanged(name: string, opened: unknown, now: unknown): Promise<void> {
  if (JSON.stringify(opened) === JSON.stringify(now)) return;
  const text = 'It was changed after you opened this form. To see how, cancel and open it again.';
  await askFirst({ title: `Replace the newer ${name}?`, verb: 'Replace', text });
}

export function OpenQuestion() {
  const open = asking.use('open');
  // Leaving the page is a Cancel.
  useEffect(() => () => asking.get().open?.answer(false), []);
  if (!open) return null;
  const { title, verb, text, answer } = open;
  return (
    <Confirm title={title} verb={verb} onConfirm={async () => answer(true)} onClose={() => answer(false)}>
      <p>{text}</p>
    </Confirm>
  );
}
