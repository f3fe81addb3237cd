import { useRef, useState } from 'react';
import { INPUT_LIMITS } from '../../shared/protocol/limits.ts';
import { LEADER } from '../../shared/protocol/names.ts';
import { messageOf } from '../../shared/util/text.ts';
import { createStore } from '../ui/store.ts';
import { keepWords, keptWords, type Words } from './kept-words.ts';

export type Draft = ReturnType<typeof useDraft>;

const newId = () => crypto.getRandomValues(new BigUint64Array(2)).join('-');

/** A draft after its message has gone: nothing that was chosen for that one holds for the next. */
const PLAIN = {
  to: LEADER,
  editing: undefined,
  questions: undefined,
  noAnswer: undefined,
  attached: undefined,
  rewound: undefined,
};

/** Deleting the text undoes what was chosen for it. An edit goes on if later messages would otherwise overtake it. */
const emptied = ({ editing }: Words): Partial<Words> => ({
  editing: editing?.later.length ? editing : undefined,
  questions: undefined,
  noAnswer: undefined,
});

/** How many drafts are on their way to the server. */
export const submissions = createStore({ pending: 0 });

export function countAsPending(submission: Promise<void>): Promise<void> {
  const add = (step: number) => submissions.set({ pending: submissions.get().pending + step });
  add(1);
  return submission.finally(() => add(-1));
}

/**
 * What the user is writing at `place`. It is kept in the browser until the server has it.
 * `onBegin` gives what to note in the draft when its first character is typed.
 */
export function useDraft(place: string, onBegin?: () => Partial<Words>) {
  const [words, setWords] = useState<Words>(() => keptWords(place) ?? { text: '', to: LEADER, id: newId() });
  const latest = useRef(words);
  const field = useRef<HTMLTextAreaElement>(null);
  const [sending, setSending] = useState(false);
  const [error, setError] = useState<string>();
  const sendable = !sending && /\S/.test(words.text);

  function change(fields: Partial<Words>): void {
    const before = latest.current;
    const { text = before.text } = fields;
    const begun = !before.text && text ? onBegin?.() : undefined;
    const ended = before.text && !text ? emptied(before) : undefined;
    latest.current = { ...before, ...begun, ...ended, ...fields, id: newId() };
    setWords(latest.current);
    setError(undefined);
    keepWords(place, before, latest.current);
  }

  async function deliver(send: (words: Words) => Promise<unknown>): Promise<void> {
    const limit = INPUT_LIMITS.textLength;
    if (words.text.length > limit) throw new Error(`A message can have at most ${limit.toLocaleString()} characters.`);
    await send(words);
    // Whatever was typed in the meantime stays.
    const { text } = latest.current;
    if (text.startsWith(words.text)) change({ ...PLAIN, text: text.slice(words.text.length) });
  }

  function submit(send: (words: Words) => Promise<unknown>): void {
    setSending(true);
    countAsPending(deliver(send))
      .catch((failure) => setError(`Not sent. ${messageOf(failure)}`))
      .finally(() => setSending(false));
  }

  return { ...words, field, sending, sendable, error, change, submit };
}
