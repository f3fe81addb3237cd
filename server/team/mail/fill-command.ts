// A person's `/NAME arguments`, filled in just before its recipient reads it, so that what its commands report is fresh.
import { USER } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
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

type Outcome = { text: string; skill?: string; calls?: string[] } | { fault: string };

/** Starts on the first command that the agent is about to read. False if there is none. */
export function fillCommand(team: Team, agent: Agent, { tools, fault }: Equipment): boolean {
  const mail = agent.inbox.find(
    ({ kind, send, text, filled, urgency }) =>
      kind === 'user' && send && filled === undefined && (urgency !== 'after' || !agent.inTurn) && typedCommand(text),
  );
  if (!mail) return false;
  const { message, text } = mail;
  const { name = '', args = '' } = typedCommand(text) ?? {};
  const { seq, epoch, workspace } = team.state;

  async function fill(signal: AbortSignal): Promise<Outcome> {
    await team.journal.committed();
    const command = await team.world.findCommand?.(workspace, name);
    if (!command) return { text };
    if (command instanceof Refusal) throw command;
    const { skill } = command;
    const scope = { ...scopeOf(team, agent), activated: agent.activated.concat(skill ?? []), isCheck: true };
    const calls: string[] = [];
    const call: FillContext['call'] = (toolName, toolArgs) => {
      const tool = tools.find((one) => one.name === toolName);
      if (!tool) throw new Refusal('forbidden', fault ?? `${agent.name} does not have the tool ${toolName}.`);
      const id = `fill-${seq}-${message}-${calls.length + 1}`;
      calls.push(id);
      return makeServerCall(team, agent, { tool, args: toolArgs, scope, call: id, epoch, signal });
    };
    return { text: await command.fill(args, { scope, signal, call }), skill, calls };
  }

  const attempt = (signal: AbortSignal) => fill(signal).catch((error: unknown) => ({ fault: messageOf(error) }));
  runAgentJob<Outcome>(team, agent, attempt, (outcome) => {
    if (!agent.inbox.includes(mail) || mail.text !== text) return; // The user withdrew or edited it meanwhile.
    if ('fault' in outcome) {
      team.record({ type: 'message.withdrawn', message, agent: agent.name });
      notify(team, USER, `/${name} was not sent. ${outcome.fault}`, { urgency: 'quiet' });
    } else team.record({ type: 'message.filled', message, agent: agent.name, ...outcome });
  });
  return true;
}
