// A final reply on its way through the gates, to become a result or to be sent back.
import { currentTask, findAgent } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { scopeOf } from '../calls/scope.ts';
import { makeServerCall } from '../calls/server-call.ts';
import { runAgentJob } from '../loop/equipment.ts';
import { fail } from '../loop/stop.ts';
import { giveResult } from '../loop/turn.ts';
import { notify } from '../mail/mail.ts';
import type { Equipment, Gate } from '../ports.ts';
import type { Team } from '../team.ts';
import { type GateResult, gatesOn, runGates } from './gates.ts';

const MAX_RETURNS = 3;

/** Returns a result or a reply to the agent with the reason, up to a limit. */
export function sendBack(
  team: Team,
  agent: Agent,
  what: 'result' | 'reply',
  reason: string,
  limit = MAX_RETURNS,
): void {
  const exhausted = agent.returns >= limit;
  team.record({ type: 'result.returned', agent: agent.name, reason });
  const failure = `The ${what} of ${agent.name} was sent back ${limit} times, and still does not pass: ${reason}`;
  const advice = `Your ${what} was not accepted. ${reason}\nPut that right, then give your full ${what} again.`;
  if (exhausted) fail(team, agent, failure);
  else notify(team, agent.name, advice);
}

/** A check can take minutes, and an urgent message may change the task. So a member's result waits until that is read. */
export function interruptOffer(team: Team, agent: Agent): void {
  if (!agent.offer || !agent.parent) return;
  team.agentJobs.get(agent.name)?.abort();
  const reason = 'An urgent message arrived before it was accepted.';
  team.record({ type: 'result.returned', agent: agent.name, reason });
  notify(team, agent.name, `Your result was not passed on. ${reason}`);
}

export function checkOffer(
  team: Team,
  agent: Agent,
  { text, round }: NonNullable<Agent['offer']>,
  equipment: Equipment,
): void {
  async function accept(signal: AbortSignal): Promise<GateResult & { remark?: string }> {
    const { epoch } = team.state;
    const checked = await runGates(
      team,
      agent,
      [...checkGates(team, agent), ...gatesOn(equipment, 'result')],
      text,
      signal,
    );
    if (!checked.pass) return checked;
    signal.throwIfAborted();
    const { conflict, remark } = (await equipment.onAccepted?.({ round, epoch, signal })) ?? {};
    return conflict === undefined ? { ...checked, remark } : { pass: false, reason: conflict };
  }
  runAgentJob(team, agent, accept, (checked) => {
    team.equipment.delete(agent.name);
    if (!checked.pass) sendBack(team, agent, 'result', checked.reason, checked.maxReturns);
    else if (agent.parent)
      giveResult(team, agent, checked.text, checked.text === text ? round : undefined, checked.remark);
    else team.record({ type: 'result.accepted', agent: agent.name });
  });
}

/** The gate of the agent's current task, if that has a `check`. The command runs with its assigner's rights. */
function checkGates(team: Team, agent: Agent): Gate[] {
  const { check: command, task = '', from = '' } = currentTask(team.state, agent.name) ?? {};
  const assigner = findAgent(team.state, from);
  if (!command || !assigner) return [];

  const check: Gate['check'] = async (_, { epoch, signal }) => {
    const call = `check-${team.state.seq}`;
    const scope = { ...scopeOf(team, agent), setup: team.historyOf(assigner).setup, isServerCall: true };
    const { tools, fault } = await team.world.equip(scope);
    const tool = tools.find(({ name }) => name === 'run_command');
    if (!tool) throw new Error(fault ?? `${from} may not run commands.`);

    const made = makeServerCall(team, agent, { tool, args: { command }, scope, call, epoch, signal });
    const { ok: pass, output } = await made.catch((error: unknown) => {
      // The member cannot put a refusal right, so the task fails at once, and the user is not asked again and again.
      throw new Error(`The task's check (${command}) was not run, so its result is unchecked. ${messageOf(error)}`);
    });
    team.decide(() => team.record({ type: 'check.finished', agent: agent.name, task, command, call, pass, output }));
    return pass ? { pass } : { pass, reason: `The task's check failed: ${command}\n${output}` };
  };
  return [{ on: 'result', check }];
}
