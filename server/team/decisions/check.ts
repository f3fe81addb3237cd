import { currentTask, findAgent } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { prepareWithConsent } from '../calls/call-path.ts';
import { withdrawApprovalsOf } from '../calls/outcomes.ts';
import { scopeOf } from '../calls/scope.ts';
import type { Gate } from '../ports.ts';
import type { Team } from '../team.ts';
import type { Action } from '../tool.ts';
import { obtainConsent } from './approvals.ts';

/** The gate of the agent's current task, if that has a `check`. The command runs with its assigner's rights. */
export function checkGates(team: Team, agent: Agent): Gate[] {
  const { check: command, task = '', from = '' } = currentTask(team.state, agent.name) ?? {};
  const assigner = findAgent(team.state, from);
  if (!command || !assigner) return [];

  async function run(
    id: string,
    epoch: number,
    signal: AbortSignal,
    assigner: Agent,
  ): Promise<{ pass: boolean; output: string }> {
    const call = {
      call: id,
      tool: 'run_command',
      arguments: JSON.stringify({ command }),
    };
    const scope = { ...scopeOf(team, agent), setup: team.historyOf(assigner).setup, isCheck: true };
    const { tools, fault } = await team.world.equip(scope);
    const tool = tools.find(({ name }) => name === call.tool);
    if (!tool) throw new Error(fault ?? `${from} may not run commands.`);
    const consent = (action: Action): Promise<void> => obtainConsent(team, agent, call, action, signal, scope);
    try {
      const prepared = await prepareWithConsent(team.world.middleware, { tool, args: { command }, scope }, consent);
      const context = { ...scope, call: call.call, epoch, signal, consent, onOutput() {}, detach() {} };
      return await prepared.run(context).then(
        (result) => ({ pass: true, output: typeof result === 'string' ? result : result.text }),
        (error: unknown) => ({ pass: false, output: messageOf(error) }),
      );
    } catch (error) {
      // The member cannot put a refusal right, so the task fails at once, and the user is not asked again and again.
      throw new Error(`The task's check (${command}) was not run, so its result is unchecked. ${messageOf(error)}`);
    } finally {
      team.decide(() => withdrawApprovalsOf(team, call.call));
    }
  }

  const check: Gate['check'] = async (_, { epoch, signal }) => {
    const call = `check-${team.state.seq}`;
    const { pass, output } = await run(call, epoch, signal, assigner);
    signal.throwIfAborted();
    team.decide(() => team.record({ type: 'check.finished', agent: agent.name, task, command, call, pass, output }));
    return pass
      ? { pass, remark: `The task's check passed: ${command}` }
      : { pass, reason: `The task's check failed: ${command}\n${output}` };
  };
  return [{ on: 'result', check }];
}
