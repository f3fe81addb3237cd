import { ArrowRight } from 'lucide-react';
import { whyNotSteer } from '../../shared/protocol/rights.ts';
import type { Request, TeamState } from '../../shared/state/team-state.ts';
import { useCardDraft } from '../composer/card-words.ts';
import { DraftField } from '../composer/draft-field.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { isInYourCare, you } from '../people/you.ts';
import { connection } from '../session/session.ts';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { ErrorText } from '../ui/field.tsx';
import { moveFocus } from '../ui/keys.ts';
import { useAction } from '../ui/use-action.ts';
import { Card } from './card.tsx';

/** A workflow's question also lists its routes in its text, for clients that have no menu. */
const withoutRoutes = (text: string): string => text.replace(/(\n\d+\. .*)+/, '');

interface Props {
  conversation: string;
  state: TeamState;
  question: Request;
}

export function QuestionCard({ conversation, state, question }: Props) {
  const { message, from, text, choices } = question;
  const { busy, error, run } = useAction();
  const draft = useCardDraft(conversation, message, from);
  const reply = (text: string, id?: string) =>
    connection.request('send', { id, conversation, text, to: from, answers: message });
  const answer = () => draft.sendable && draft.submit(({ id, text }) => reply(text, id));
  const skip = (
    <Button
      title="Let it go on without an answer"
      onClick={() => attempt(connection.request('decline', { conversation, message }))}
    >
      Skip
    </Button>
  );
  if (whyNotSteer(you(), state))
    return (
      <Card request={message} agent={from} wants="has a question" yours={false}>
        <Markdown text={text} />
        {isInYourCare(state) && skip}
      </Card>
    );
  return (
    <Card request={message} agent={from} wants="has a question for you" yours>
      <Markdown text={question.stage && choices ? withoutRoutes(text) : text} />
      {choices && (
        <fieldset
          aria-label="Choices"
          onKeyDown={moveFocus}
          className="min-w-0 divide-y overflow-clip rounded-lg border"
        >
          {choices.map(({ value, label, hint }, place) => (
            <button
              key={place}
              type="button"
              disabled={busy}
              onClick={() => run(() => reply(value))}
              className="flex w-full items-center gap-3 px-3 py-2 text-left text-sm -outline-offset-2 hover:bg-wash"
            >
              <span className="min-w-0 flex-1">
                <span className="block font-medium">{label}</span>
                <span className="text-muted">{hint}</span>
              </span>
              <ArrowRight className="size-3.5 text-muted" />
            </button>
          ))}
        </fieldset>
      )}
      <div className="flex items-end gap-2">
        <DraftField
          draft={draft}
          onEnter={answer}
          aria-label="Your answer"
          placeholder={choices ? 'Or in your words' : 'Your answer'}
          className="field py-1.5 text-sm pointer-coarse:py-2.5"
        />
        {skip}
        <Button look={choices ? 'plain' : 'primary'} disabled={!draft.sendable} onClick={answer}>
          Answer
        </Button>
      </div>
      <ErrorText>{draft.error ?? error}</ErrorText>
    </Card>
  );
}
