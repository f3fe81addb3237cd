// What an outside agent may do. Muster cannot count on it to ask first, so each limit must be one that the sandbox holds.
import { type PermissionMode, sameName } from '../../../shared/protocol/names.ts';
import { OWNER, type Person } from '../../../shared/protocol/people.ts';
import type { Setup } from '../../../shared/protocol/records.ts';
import type { Host } from '../../app/feature.ts';
import type { OutsideAgent } from '../../models/agents/outside-agent.ts';
import { tokensIn } from '../../platform/secrets/stored-tokens.ts';
import type { Scope } from '../../team/tool.ts';
import { createSandbox } from '../../workspace/sandbox/sandbox.ts';

export interface Terms {
  agent: OutsideAgent;
  scope: Scope;
  isSandboxed: boolean;
  /** When the workspace is writable for it: during its turn, during any call that is allowed, or only during such a command. */
  writes: 'in-turn' | 'when-allowed' | 'in-commands' | 'never';
  /** Whether it reaches the hosts that commands do, besides its vendor's. */
  isOnline: boolean;
}

/** The first of a role's limits that only Muster's own tools can keep. */
function unenforceableIn({ tools, rules = [] }: Setup): string | undefined {
  if (!tools.includes('read_file')) return 'the role may not read files';
  const rule = rules.find(({ kind, effect }) => effect !== 'allow' && ['read', 'write', 'command'].includes(kind));
  return rule && `the role has a rule to ${rule.effect} for ${rule.kind} "${rule.pattern}"`;
}

/** An operator who started the conversation, or with whom it is shared. */
async function operatorIn({ records }: Host, { privateTo }: Scope): Promise<Person | undefined> {
  if (privateTo === OWNER.name) return undefined;
  const people = (await tokensIn(records)).map(({ info }) => info);
  return people.find(({ access, name }) => access === 'operator' && (!privateTo || sameName(name, privateTo)));
}

function writesIn(mode: PermissionMode, runsCommands: boolean): Terms['writes'] {
  if (mode === 'readonly') return 'never';
  if (mode === 'ask') return 'in-commands';
  return runsCommands ? 'in-turn' : 'when-allowed';
}

/** How it is started on these terms. It is not offered tools of its own that would only be refused. */
export function specOf({ agent: { spec }, writes }: Terms): OutsideAgent['spec'] {
  const changes = writes === 'in-commands' ? spec.withoutEdits : undefined;
  return { ...spec, ...changes, env: { ...spec.env, ...changes?.env } };
}

/** Throws with the cause if the agent cannot be held to the role and the permission mode. */
export async function termsFor(host: Host, agent: OutsideAgent, scope: Scope): Promise<Terms> {
  const { setup, permissions, role } = scope;
  if (agent.problem) throw new Error(`${agent.name} cannot be started. ${agent.problem}`);
  const limit = unenforceableIn(setup);
  if (limit)
    throw new Error(
      `${agent.name} cannot take the role ${role}: ${limit}, which cannot be enforced on an outside agent. Give the role a model.`,
    );

  // Its commands run beside its login, so whoever gives it work can have that read out.
  const operator = agent.entry.agent.operators ? undefined : await operatorIn(host, scope);
  if (operator)
    throw new Error(
      `${agent.name} does not work here, because the operator ${operator.name} could read its login through it. Choose a model, or have an owner let operators use it under Settings → Models.`,
    );

  const runsCommands = setup.tools.includes('run_command');
  const isSandboxed = permissions !== 'unrestricted' || !runsCommands;
  const status = isSandboxed ? await host.use(createSandbox).status() : undefined;
  if (status && !(status.available && status.kind === 'bubblewrap')) {
    const cause = status.available ? 'Only the one on Linux can hold an outside agent.' : status.reason;
    throw new Error(
      `${agent.name} needs Muster's sandbox, unless the mode is unrestricted and its role may run commands. ${cause}`,
    );
  }
  const writes = writesIn(permissions, runsCommands);
  return { agent, scope, isSandboxed, writes, isOnline: runsCommands && writes !== 'never' };
}
