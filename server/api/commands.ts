import type { CommandOf, ReplyTo } from '../../shared/protocol/commands.ts';
import { PAGE_SIZE } from '../../shared/protocol/limits.ts';
import { LEADER_ROLE } from '../../shared/protocol/names.ts';
import type { Person } from '../../shared/protocol/people.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import { isOwner, maySee, whyNotAttend, whyNotManage } from '../../shared/protocol/rights.ts';
import { typedCommand } from '../../shared/protocol/slash.ts';
import { shownTo } from '../../shared/protocol/withheld.ts';
import { termsOf } from '../../shared/state/apply-event.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { messageOf } from '../../shared/util/text.ts';
import { FullDiskError } from '../platform/data/full-disk.ts';
import { contextOf } from '../team/context/inspect.ts';
import { noSuchConversation } from '../team/journal/conversation.ts';
import { readEntries, readingAs } from '../team/journal/replay.ts';
import { rewind } from '../team/journal/rewind.ts';
import {
  configure,
  decide,
  decline,
  kill,
  type LookedUp,
  requireApproval,
  resume,
  revise,
  send,
  stop,
  switchModel,
} from '../team/loop/steering.ts';
import type { Team } from '../team/team.ts';
import type { ConversationService, TeamCommand } from './conversation-service.ts';
import { Audience } from './people/audience.ts';
import {
  type ConversationCommand,
  checkCommand,
  checkCreate,
  findVisible,
  modeFor,
  refuseIf,
  workspaceFor,
} from './people/command-rights.ts';
import type { Services } from './services.ts';

type Handlers = { [Type in TeamCommand['type']]: (command: CommandOf<Type>, by: Person) => Promise<ReplyTo<Type>> };

/** The service of the conversations that this server holds. */
export function localService(services: Omit<Services, 'service'>): ConversationService {
  const { conversations, store, settings, redact } = services;
  const audience = new Audience();
  const ifAllowed = <Result>(command: ConversationCommand, by: Person, decision: (team: Team) => Result) =>
    conversations.use(command.conversation, (team) => {
      checkCommand(by, command, team.state);
      return decision(team);
    });
  /** A copy, since the state changes in place while the journal is read. */
  const stateIfAllowed = (command: ConversationCommand, by: Person): Promise<TeamState> =>
    ifAllowed(command, by, ({ state }) => ({ ...state, rewinds: [...state.rewinds] }));
  const deciding =
    <Given extends ConversationCommand>(decision: (team: Team, command: Given & { person: string }) => void) =>
    async (command: Given, by: Person): Promise<object> => {
      await ifAllowed(command, by, (team) => decision(team, { ...command, person: by.name }));
      return {};
    };

  /** The events that follow `after`, up to and including `last`, as `by` is shown them in this state. */
  const entriesFor = (by: Person, id: string, state: TeamState, after: number, last: number) =>
    readEntries(readingAs(shownTo(by, state), store), id, after, last);

  function keepApproval(team: Team, approval: string, patterns: string[], by: string): void {
    const { kind } = requireApproval(team, approval, true);
    const { workspace } = team.state;
    const earlier = settings.describe().approvals[workspace] ?? [];
    const others = earlier.filter((rule) => rule.kind !== kind || !patterns.includes(rule.pattern));
    const added = [...new Set(patterns)].map((pattern) => ({ kind, pattern, by }));
    settings.change({ approvals: { [workspace]: [...others, ...added] } });
  }

  const handlers: Handlers = {
    async create(command, by) {
      checkCreate(by, command);
      const workspace = command.workspace ?? (isOwner(by) ? undefined : workspaceFor(by, services.status().workspace));
      const asked = await services.terms({ ...command, workspace });
      // A listed folder may since have been replaced by a link to another.
      refuseIf(whyNotAttend(by, { workspace: asked.workspace, demo: Boolean(asked.demo) }));
      const terms = { ...asked, permissions: modeFor(by, asked.permissions), creator: by.name };
      return { conversation: await conversations.create(command.role ?? LEADER_ROLE, terms, command.workflow) };
    },
    async send(command, by) {
      settings.tryReload(); // A typo there must not stop the user from steering a running team.
      const { id, text, data, attachments } = command;
      const fields = { ...command, text: redact(text), data: data && redact(data), person: by.name };
      const post = (team: Team, found?: LookedUp) => ({ message: send(team, id, fields, found) });
      const typed = command.answers ? undefined : typedCommand(text);
      if (!attachments && !typed) return ifAllowed(command, by, post);
      // Scaling an image or finding a slash command takes a moment, in which a later command must not overtake this one.
      const conversation = conversations.get(command.conversation);
      return conversation.hold(async (team) => {
        checkCommand(by, command, team.state);
        const { workspace } = team.state;
        const isNew = !team.projections.sends.has(id);
        const found = {
          ...(isNew && attachments && (await services.readAttachments(command.conversation, team.state, attachments))),
          command: isNew && typed ? await team.world.findCommand?.(workspace, typed.name) : undefined,
        };
        return conversation.commit(team, () => post(team, found));
      });
    },
    async history(command, by) {
      const { conversation, before } = command;
      const state = await stateIfAllowed(command, by);
      const last = Math.min(before - 1, state.seq);
      return { entries: await entriesFor(by, conversation, state, Math.max(last - PAGE_SIZE, 0), last) };
    },
    async fork(command, by) {
      const { conversation, seq = Infinity } = command;
      const state = await stateIfAllowed(command, by);
      if (seq < 3) throw new Refusal('invalid', 'seq: the first two events create the conversation');
      const entries = await entriesFor(by, conversation, state, 0, Math.min(seq - 1, state.seq));
      const terms = { ...termsOf(state), permissions: modeFor(by, state.permissions), creator: by.name };
      const reason = 'This conversation was forked while its team was at work.';
      const fork = await conversations.copy(entries, terms, reason);
      const attachments = entries.flatMap(({ event }) => (event.type === 'message.queued' && event.attachments) || []);
      await services.forkFiles(conversation, state, fork, attachments).catch(async (error: unknown) => {
        await conversations.delete(fork);
        await services.erase(fork);
        throw new Refusal('conflict', `Its files could not be copied, so nothing was forked: ${messageOf(error)}.`);
      });
      return { conversation: fork };
    },
    async delete({ conversation }, by) {
      // By its listing, so that even one that cannot be loaded can be deleted.
      const listing = await findVisible(store, by, conversation);
      refuseIf(whyNotManage(by, listing));
      await conversations.delete(conversation).catch(async (error: unknown) => {
        if (!(error instanceof FullDiskError)) throw error;
        // The store needs room even to delete, so the conversation's files go first. What fails is tried again below.
        await services.erase(conversation, listing).catch(() => {});
        await conversations.delete(conversation);
      });
      await services.erase(conversation, listing);
      return {};
    },
    rewind: (command, by) =>
      conversations.get(command.conversation).hold(async (team) => {
        checkCommand(by, command, team.state);
        return rewind(team, services.checkpoints, command, by.name);
      }),
    resume: deciding((team, { budget, person }) => {
      settings.reload();
      resume(team, budget, person);
    }),
    decide: deciding((team, command) => {
      if (command.allow && command.keep) keepApproval(team, command.approval, command.keep, command.person);
      decide(team, { ...command, comment: command.comment && redact(command.comment) });
    }),
    decline: deciding<CommandOf<'decline'>>(decline),
    edit: deciding((team, { message, text, person }) => revise(team, message, redact(text), person)),
    withdraw: deciding((team, { message, person }) => revise(team, message, undefined, person)),
    rename: deciding((team, { title, person }) =>
      team.record({ type: 'conversation.renamed', title: redact(title.trim()), person }),
    ),
    share: deciding((team, { conversation, shared, person }) => {
      if (shared !== Boolean(team.state.shared)) team.record({ type: 'conversation.shared', shared, person });
      audience.dismiss(conversation, team.state);
    }),
    kill: deciding<CommandOf<'kill'>>(kill),
    stop: deciding<CommandOf<'stop'>>(stop),
    configure: deciding<CommandOf<'configure'>>(configure),
    switch: deciding<CommandOf<'switch'>>(switchModel),
  };
  return {
    perform: (command, by) => handlers[command.type](command as never, by),
    async subscribe(id, viewer, after, signal, by) {
      const team = isOwner(by) ? undefined : await conversations.get(id).open();
      if (team && !maySee(by, team.state)) throw noSuchConversation(id);
      await audience.admit(id, { by, viewer, signal }, (until) =>
        conversations.subscribe(id, viewer, after, until, by),
      );
    },
    stateOf: async (id) => (await conversations.get(id).open()).state,
    contextOf: async (id, agent, seq) => contextOf(await conversations.get(id).open(), agent, seq),
  };
}
