import type { Request } from '../../shared/team-state.ts';
import { useDraft } from '../composer/draft.ts';
import { DraftField } from '../composer/draft-field.tsx';
import { useLive } from '../conversation/context.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { connection } from '../session/session.ts';
import { Button } from '../ui/button.tsx';
import { Card } from './card.tsx';

export function QuestionCard({ question }: { question: Request }) {
  const conversation = useLive((live) => live.id);
  const draft = useDraft(`${conversation}.${question.message}`);
  const answer = () =>
    draft.submit(({ id, text }) => connection.request('send', { id, conversation, text, to: question.from }));
  return (
    <Card agent={question.from} wants="has a question for you">
      <Markdown text={question.text} />
      <div className="flex items-end gap-2">
        <DraftField
          draft={draft}
          onEnter={answer}
          aria-label="Your answer"
          placeholder="Your answer"
          className="field"
        />
        <Button look="primary" disabled={!draft.sendable} onClick={answer}>
          Answer
        </Button>
      </div>
      {draft.error && (
        <p role="alert" className="text-sm text-bad">
          {draft.error}
        </p>
      )}
    </Card>
  );
}
