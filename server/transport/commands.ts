import type { Budget, Command, ReplyTo } from '../../shared/commands.ts';
import type { Entry } from '../../shared/events.ts';
import { PAGE_SIZE } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';
import { readPages } from '../team/journal.ts';
import { decide, resume, revise, send, stop } from '../team/steering.ts';
import type { Services } from './services.ts';

type SocketCommand = Extract<Command, { type: 'subscribe' | 'unsubscribe' | 'watch' | 'ping' }>;

/** Carries out a command that does not concern the socket itself, and gives what its reply adds. */
export async function carryOut(
  services: Services,
  command: Exclude<Command, SocketCommand>,
): Promise<object | undefined> {
  const { conversations, redact } = services;
  if (command.type === 'create' || command.type === 'send' || command.type === 'resume') services.reloadSettings();
  if (command.type === 'create' || command.type === 'resume') refuseMoney(command.budget);
  if (command.type === 'create') return { conversation: await services.create(command) } satisfies ReplyTo<'create'>;

  const { conversation: id } = command;
  switch (command.type) {
    case 'send': {
      const message = await conversations.use(id, (team) =>
        send(team, command.id, { ...command, text: redact(command.text) }),
      );
      return { message } satisfies ReplyTo<'send'>;
    }
    case 'history': {
      const last = Math.min(command.before - 1, await conversations.use(id, (team) => team.state.seq));
      const entries: Entry[] = [];
      for await (const page of readPages(services.store, id, Math.max(last - PAGE_SIZE, 0), last))
        entries.push(...page.map(({ seq, at, json }) => ({ seq, at, event: JSON.parse(json) })));
      return { entries } satisfies ReplyTo<'history'>;
    }
    case 'edit':
      await conversations.use(id, (team) => revise(team, command.message, redact(command.text)));
      return;
    case 'withdraw':
      await conversations.use(id, (team) => revise(team, command.message));
      return;
    case 'stop':
      await conversations.use(id, (team) => stop(team, command));
      return;
    case 'resume':
      await conversations.use(id, (team) => resume(team, command.budget?.tokens));
      return;
    case 'decide':
      await conversations.use(id, (team) =>
        decide(team, { ...command, comment: command.comment && redact(command.comment) }),
      );
      return;
    case 'rename':
      await conversations.use(id, (team) =>
        team.record({ type: 'conversation.renamed', title: redact(command.title.trim()) }),
      );
      return;
    case 'delete':
      await services.delete(id);
      return;
    default:
      return command satisfies never;
  }
}

/** A budget that could not be enforced must not look as if it were. */
function refuseMoney(budget: Budget | undefined): void {
  if (budget?.usd)
    throw new Refusal('invalid', 'budget.usd: Muster does not know the model’s prices. Set budget.tokens.');
}
