// Mail on its way through its recipient's input gates.
import { SYSTEM } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { findTask, remarksOf, withRemarks } from '../../../shared/state/apply-process.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { runAgentJob } from '../loop/equipment.ts';
import { listOfFiles } from '../mail/envelope.ts';
import { notify, reply } from '../mail/mail.ts';
import type { Equipment } from '../ports.ts';
import type { Team } from '../team.ts';
import { type GateResult, gatesOn, runGates } from './gates.ts';

/** A task is read with the results of those that it comes after, so it is screened once they are in, or it is closed. */
const isComplete = ({ state }: Team, { message, after = [] }: Mail): boolean =>
  after.every((task) => findTask(state, task)?.state === 'done') ||
  !state.requests.some((open) => open.message === message);

/** Starts on the first message that has yet to pass the agent's gates. False if there is none. */
export function screenMail(team: Team, agent: Agent, equipment: Equipment): boolean {
  const gates = gatesOn(equipment, 'input');
  const mail =
    gates.length > 0 && agent.inbox.find((mail) => mail.from !== SYSTEM && !mail.screened && isComplete(team, mail));
  if (!mail) return false;
  const { message, text, from, kind, files, after = [] } = mail;
  const remarks = remarksOf(mail).join('\n');
  async function passesUnchanged(words: string, signal: AbortSignal): Promise<boolean> {
    const checked = await runGates(team, agent, gates, words, signal);
    return checked.pass && checked.text === words;
  }
  async function check(signal: AbortSignal): Promise<GateResult> {
    for (const task of after) {
      const earlier = team.projections.contexts.results.get(task);
      // Other tasks are given the same result, so it cannot be changed for this one.
      if (earlier && !(await passesUnchanged(withRemarks(earlier), signal)))
        return { pass: false, reason: `The result of ${task} does not pass. Put what is needed of it in a new task.` };
    }
    if (remarks && !(await passesUnchanged(remarks, signal)))
      return { pass: false, reason: 'What the server remarked on the result does not pass.' };
    // The paths are the assigner's words too. They go with the text, since a judge could make nothing of them alone.
    const list = listOfFiles(files);
    const checked = await runGates(team, agent, gates, text + list, signal, kind === 'user');
    if (!checked.pass) return checked;
    if (!checked.text.includes(list)) return { pass: false, reason: 'Its list of files does not pass as it is.' };
    return { pass: true, text: checked.text.replace(list, '') };
  }
  // Left in the inbox, it would wake the agent to the same fault for ever.
  const refuse = (error: unknown): GateResult => ({ pass: false, reason: messageOf(error) });
  const screen = (signal: AbortSignal): Promise<GateResult> => check(signal).catch(refuse);
  runAgentJob(team, agent, screen, (checked) => {
    if (!agent.inbox.includes(mail) || mail.text !== text) return; // The user withdrew or edited it meanwhile.
    if (checked.pass) {
      team.record({
        type: 'message.screened',
        message,
        agent: agent.name,
        text: checked.text === text ? undefined : checked.text,
      });
      return;
    }
    team.record({ type: 'message.withdrawn', message, agent: agent.name });
    const blocked = `A guardrail of ${agent.name} blocked the message. ${checked.reason}`;
    const request = team.state.requests.find((open) => open.message === message);
    if (request?.kind === 'task') reply(team, request, 'failure', blocked);
    else notify(team, from, blocked, request ? { replyTo: message } : { urgency: 'quiet' });
    // The agent must not be left waiting for a reply that will not come.
    if (mail.replyTo)
      notify(team, agent.name, `A guardrail blocked the reply from ${from}. ${checked.reason}`, {
        replyTo: mail.replyTo,
      });
  });
  return true;
}
