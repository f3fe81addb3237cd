import type { Request } from '../../shared/team-state.ts';
import { useDraft } from '../composer/draft.ts';
import { DraftField } from '../composer/draft-field.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { connection } from '../session/session.ts';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { ErrorText } from '../ui/field.tsx';
import { Card } from './card.tsx';

export function QuestionCard({ conversation, question }: { conversation: string; question: Request }) {
  const { message, from } = question;
  const draft = useDraft(`${conversation}.${message}`);
  const answer = () =>
    draft.sendable && draft.submit(({ id, text }) => connection.request('send', { id, conversation, text, to: from }));
  return (
    <Card agent={from} wants="has a question for you">
      <Markdown text={question.text} />
      <div className="flex items-end gap-2">
        <DraftField
          draft={draft}
          onEnter={answer}
          aria-label="Your answer"
          placeholder="Your answer"
          className="field min-h-8 py-1.5 text-sm"
        />
        <Button
          title="Let it go on without an answer"
          onClick={() => attempt(connection.request('decline', { conversation, message }))}
        >
          Skip
        </Button>
        <Button look="primary" disabled={!draft.sendable} onClick={answer}>
          Answer
        </Button>
      </div>
      <ErrorText>{draft.error}</ErrorText>
    </Card>
  );
}
