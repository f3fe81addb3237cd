// A person's `/NAME arguments`, filled in just before its recipient reads it, so that what its commands report is fresh.
import { USER } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { CommandTerms } from '../../../shared/protocol/rules.ts';
import { typedCommand } from '../../../shared/protocol/slash.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { scopeOf } from '../calls/scope.ts';
import { makeServerCall } from '../calls/server-call.ts';
import { runAgentJob } from '../loop/equipment.ts';
import type { Equipment } from '../ports.ts';
import type { FillContext } from '../slash-command.ts';
import type { Team } from '../team.ts';
import { notify } from './mail.ts';

type Outcome = { text: string; skill?: string; terms?: CommandTerms; calls?: string[] } | { fault: string };

const NOT_REPEATED = '[Its output was lost to an interruption. It may have run, so it was not run again.]';

/** Starts on the first command that the agent is about to read. False if there is none. */
export function fillCommand(team: Team, agent: Agent, { tools, fault }: Equipment): boolean {
  const mail = agent.inbox.find(
    ({ kind, send, text, filled, urgency }) =>
      kind === 'user' && send && filled === undefined && (urgency !== 'after' || !agent.inTurn) && typedCommand(text),
  );
  if (!mail) return false;
  const { message, text, callsBegun = 0 } = mail;
  const { name = '', args = '' } = typedCommand(text) ?? {};
  const { seq, epoch, workspace } = team.state;
  /** The user may withdraw or edit it meanwhile. */
  const isAsSent = (): boolean => agent.inbox.includes(mail) && mail.text === text;

  async function fill(signal: AbortSignal): Promise<Outcome> {
    await team.journal.committed();
    const command = await team.world.findCommand?.(workspace, name);
    if (!command) return { text };
    if (command instanceof Refusal) throw command;
    const { skill, terms } = command;
    const scope = {
      ...scopeOf(team, agent),
      activated: agent.activated.concat(skill ?? []),
      allows: terms?.allows,
      isServerCall: true,
    };
    const calls: string[] = [];
    const call: FillContext['call'] = async (toolName, toolArgs) => {
      const tool = tools.find((one) => one.name === toolName);
      if (!tool) throw new Refusal('forbidden', fault ?? `${agent.name} does not have the tool ${toolName}.`);
      const number = calls.length + 1;
      const id = `fill-${seq}-${message}-${number}`;
      calls.push(id);
      const request = { tool, args: toolArgs, scope, call: id, epoch, signal };
      if (tool.access === 'read') return makeServerCall(team, agent, request);
      if (number <= callsBegun) return { ok: false, output: `${JSON.stringify(toolArgs)}\n${NOT_REPEATED}` };
      async function beforeRun(): Promise<void> {
        signal.throwIfAborted();
        if (!isAsSent()) throw new Refusal('conflict', 'It was withdrawn or edited.');
        team.decide(() => team.record({ type: 'message.filling', message, agent: agent.name, call: number }));
        await team.journal.committed();
      }
      return makeServerCall(team, agent, { ...request, beforeRun });
    };
    return { text: await command.fill(args, { scope, signal, call }), skill, terms, calls };
  }

  const attempt = (signal: AbortSignal) => fill(signal).catch((error: unknown) => ({ fault: messageOf(error) }));
  runAgentJob<Outcome>(team, agent, attempt, (outcome) => {
    if (!isAsSent()) return;
    if ('fault' in outcome) {
      team.record({ type: 'message.withdrawn', message, agent: agent.name });
      notify(team, USER, `/${name} was not sent. ${outcome.fault}`, { urgency: 'quiet' });
    } else team.record({ type: 'message.filled', message, agent: agent.name, ...outcome });
  });
  return true;
}
