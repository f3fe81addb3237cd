// What a person may do. The server enforces it, and the page offers nothing else. Each `whyNot…` gives the refusal in
// words, or nothing if they may.

import { isWithin, type Rewind, rewoundSpans, type Span } from '../state/rewinds.ts';
import type { TeamState } from '../state/team-state.ts';
import { PERMISSION_MODES, type PermissionMode, sameName, TEAM_TOOLS } from './names.ts';
import type { Access, Person } from './people.ts';
import type { Approval, Mail } from './records.ts';

/** What a listing and a state both tell of a conversation. */
export type Standing = Pick<TeamState, 'creator' | 'shared' | 'workspace' | 'demo'> & { rewinds?: Rewind[] };

const RANKS: Record<Access, number> = { viewer: 0, operator: 1, owner: 2 };
const SANDBOXED_MODES: readonly PermissionMode[] = ['readonly', 'ask', 'workspace'];

export const isOwner = ({ access }: Person): boolean => access === 'owner';
const isNamed = (person: Person, name?: string): boolean => name !== undefined && sameName(person.name, name);

export function whyNotAs({ access }: Person, needed: Access): string | undefined {
  if (RANKS[access] >= RANKS[needed]) return undefined;
  return needed === 'owner' ? 'Only an owner can do this.' : 'A viewer can only watch.';
}

/** In `auto` a model can let a command out of the sandbox, and in `unrestricted` there is none. */
export const isSandboxed = (mode: PermissionMode): boolean => SANDBOXED_MODES.includes(mode);

export const modesFor = (person: Person): readonly PermissionMode[] =>
  isOwner(person) ? PERMISSION_MODES : SANDBOXED_MODES;

export const isCreatorOrOwner = (person: Person, { creator }: Standing): boolean =>
  isOwner(person) || (person.access === 'operator' && isNamed(person, creator));

export const maySee = (person: Person, standing: Standing): boolean =>
  standing.shared === true || isCreatorOrOwner(person, standing);

/** To read what was rewound, or to bring it back by undoing the rewind. */
export const whyNotSeeRewound = (person: Person, standing: Standing): string | undefined =>
  isCreatorOrOwner(person, standing)
    ? undefined
    : "That part of the conversation was rewound. Only the conversation's creator or an owner can see it or bring it back.";

/** The events of a conversation that somebody is not shown. */
export const withheldFrom = (person: Person, standing: Standing): Span[] =>
  whyNotSeeRewound(person, standing) ? rewoundSpans(standing.rewinds ?? []) : [];

/** To inspect, fork or return to the conversation as it stood after event `seq`. */
export const whyNotGoTo = (person: Person, standing: Standing, seq: number): string | undefined =>
  isWithin(withheldFrom(person, standing), seq) ? whyNotSeeRewound(person, standing) : undefined;

/** Only the listed path itself counts: from a subfolder such as `.git`, what protects a workspace would not apply. */
export function whyNotWorkIn(person: Person, workspace: string): string | undefined {
  if (person.access !== 'operator') return whyNotAs(person, 'operator');
  const { workspaces = [] } = person;
  return workspaces.includes(workspace) ? undefined : `You can work only in: ${workspaces.join(', ')}.`;
}

/** To open its files, fork it, stop its work and refuse what it asks. None of these lets it do more. */
export const whyNotAttend = (person: Person, { workspace, demo }: Standing): string | undefined =>
  demo ? whyNotAs(person, 'operator') : whyNotWorkIn(person, workspace);

/** To give its agents words, set them going or change its terms. */
export function whyNotSteer(person: Person, state: TeamState): string | undefined {
  const why = whyNotAttend(person, state);
  if (why || isOwner(person)) return why;
  if (!isSandboxed(state.permissions))
    return `Only an owner can steer a conversation in the mode ${state.permissions}.`;
  if (state.lifted === 'now')
    return 'An owner has allowed this conversation something outside the sandbox. Until that is forgotten, only an owner can steer it.';
  return undefined;
}

export function whyNotRewind(person: Person, state: TeamState, overwrite: readonly string[] = []): string | undefined {
  const why = whyNotSteer(person, state);
  if (why || isOwner(person)) return why;
  if (state.lifted) return 'Only an owner can rewind a conversation that has worked outside the sandbox.';
  return overwrite.length > 0 ? 'Only an owner can overwrite what someone else may have changed.' : undefined;
}

/** To share, unshare or delete it. */
export const whyNotManage = (person: Person, standing: Standing): string | undefined =>
  whyNotAs(person, 'operator') ??
  (isCreatorOrOwner(person, standing) ? undefined : 'Only its creator or an owner can do this.');

/** To edit or withdraw a queued message. */
export const whyNotRevise = (person: Person, state: TeamState, mail: Pick<Mail, 'person'>): string | undefined =>
  whyNotSteer(person, state) ??
  (isOwner(person) || isNamed(person, mail.person) ? undefined : 'This is the message of someone else.');

/** Whether it reaches past the sandbox, or changes what Muster or git obeys. */
export function liftsSandbox({
  kind,
  tool,
  caution,
  harmless,
}: Pick<Approval, 'kind' | 'tool' | 'caution' | 'harmless'>): boolean {
  switch (kind) {
    case 'read':
    case 'write':
    case 'command':
      return caution !== undefined;
    case 'host':
    case 'role':
    case 'skill':
      return false;
    case 'mcp':
      return !harmless;
    case 'review':
      // Gates and the team's own tools ask for a judgement. Another tool that asks, such as `schedule`, goes on to act.
      return tool !== 'review' && !TEAM_TOOLS.includes(tool);
    case 'escalate':
    case 'private-host':
      return true;
  }
}

export const whyNotAllow = (person: Person, state: TeamState, approval: Approval): string | undefined =>
  whyNotSteer(person, state) ??
  (isOwner(person) || !liftsSandbox(approval) ? undefined : 'Only an owner can allow this. You can refuse it.');
