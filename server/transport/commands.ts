import type { CommandOf, ReplyTo } from '../../shared/commands.ts';
import { PAGE_SIZE } from '../../shared/limits.ts';
import { LEADER_ROLE } from '../../shared/names.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Desk, TeamCommand } from '../desk.ts';
import { log } from '../log.ts';
import { contextOf } from '../team/inspect.ts';
import { readEntries } from '../team/replay.ts';
import { rewind } from '../team/rewind.ts';
import { configure, decide, decline, kill, resume, revise, send, stop, switchModel } from '../team/steering.ts';
import type { Team } from '../team/team.ts';
import type { Services } from './services.ts';

type Handlers = { [Type in TeamCommand['type']]: (command: CommandOf<Type>) => Promise<ReplyTo<Type>> };

/** The desk of the conversations that this server holds. */
export function localDesk(services: Omit<Services, 'desk'>): Desk {
  const { conversations, store, settings, redact } = services;
  const deciding =
    <Given extends { conversation: string }>(decision: (team: Team, command: Given) => void) =>
    async (command: Given): Promise<object> => {
      await conversations.use(command.conversation, (team) => decision(team, command));
      return {};
    };

  const handlers: Handlers = {
    async create(command) {
      return {
        conversation: await conversations.create(
          command.role ?? LEADER_ROLE,
          await services.terms(command),
          command.workflow,
        ),
      };
    },
    async send(command) {
      try {
        settings.reload();
      } catch (error) {
        log.error(error); // A typo there must not stop the user from steering a running team.
      }
      const { id, conversation, text, attachments } = command;
      return conversations.use(conversation, (team) => {
        const repeated = team.projections.sends.has(id);
        const images =
          attachments && !repeated ? services.readAttachments(team.state.workspace, attachments) : undefined;
        return { message: send(team, id, { ...command, text: redact(text) }, images) };
      });
    },
    async history({ conversation, before }) {
      const last = Math.min(before - 1, await conversations.use(conversation, (team) => team.state.seq));
      return { entries: await readEntries(store, conversation, Math.max(last - PAGE_SIZE, 0), last) };
    },
    async fork({ conversation, seq = Infinity }) {
      const { workspace, permissions, supervision, budget, budgetUsd, model, demo, ...state } = await conversations.use(
        conversation,
        (team) => ({ ...team.state }),
      );
      if (seq < 3) throw new Refusal('invalid', 'seq: the first two events create the conversation');
      const entries = await readEntries(store, conversation, 0, Math.min(seq - 1, state.seq));
      const terms = { workspace, permissions, supervision, budget, budgetUsd, model, demo };
      return {
        conversation: await conversations.copy(
          entries,
          terms,
          'This conversation was forked while its team was at work.',
        ),
      };
    },
    async delete({ conversation }) {
      await conversations.delete(conversation);
      await services.erase(conversation);
      return {};
    },
    rewind: (command) =>
      conversations.get(command.conversation).hold((team) => rewind(team, services.checkpoints, command)),
    resume: deciding((team, { budget }) => {
      settings.reload();
      resume(team, budget);
    }),
    decide: deciding((team, command) =>
      decide(team, { ...command, comment: command.comment && redact(command.comment) }),
    ),
    decline: deciding((team, { message }) => decline(team, message)),
    edit: deciding((team, { message, text }) => revise(team, message, redact(text))),
    withdraw: deciding((team, { message }) => revise(team, message)),
    rename: deciding((team, { title }) => team.record({ type: 'conversation.renamed', title: redact(title.trim()) })),
    share: deciding((team, { shared }) => team.record({ type: 'conversation.shared', shared })),
    kill: deciding((team, { call }) => kill(team, call)),
    stop: deciding<CommandOf<'stop'>>(stop),
    configure: deciding<CommandOf<'configure'>>(configure),
    switch: deciding<CommandOf<'switch'>>(switchModel),
  };
  return {
    perform: (command) => handlers[command.type](command as never),
    subscribe: (id, viewer, after, signal) => conversations.subscribe(id, viewer, after, signal),
    stateOf: async (id) => (await conversations.get(id).open()).state,
    contextOf: async (id, agent, seq) => contextOf(await conversations.get(id).open(), agent, seq),
  };
}
