import { Reply } from 'lucide-react';
import { useLive } from '../conversation/context.ts';
import { gistOf } from '../ui/format.ts';
import { mailOf } from './story.ts';

/** Quotes the question with this message id, above its answer. */
export function AnsweredQuestion({ message }: { message: string }) {
  const text = useLive(({ transcript: { rows, places } }) => {
    const row = rows[places.get(`message ${message}`) ?? -1];
    return row && mailOf(row).find((mail) => mail.message === message)?.text;
  });
  return (
    <blockquote className="flex max-w-full gap-1.5 px-1 text-sm text-muted">
      <Reply role="img" aria-label="Answers" className="mt-0.5 size-3.5" />
      {/* The question may be on a page of history that is not loaded yet. */}
      <span className="line-clamp-4 min-w-0">{text ? gistOf(text) : 'An earlier question'}</span>
    </blockquote>
  );
}
