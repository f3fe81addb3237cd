// What a model did in one job, kept so that it can be played again.
//
// A script has a list of rounds for the leader, and one for each task. A round's `after` names the tasks whose results
// had come. Rounds in which the leader only waited are left out, since the program causes those and the model does not.
import { readFileSync, writeFileSync } from 'node:fs';

const WORKSPACE = '{workspace}';
const fileOf = (job) => new URL(`scripts/${job.name}.json`, import.meta.url);

export function saveScript(job, events, workspace) {
  const script = { source: 'model-played', threads: { leader: [] }, tasks: {} };
  const mail = new Map();
  const taskOf = new Map();
  const results = [];
  for (const event of events) {
    if (event.type === 'context.compacted') script.summary ??= event.summary;
    if (event.type === 'message.queued') mail.set(event.message, event);
    if (event.type === 'message.delivered') {
      const { kind, task, text } = mail.get(event.message);
      if (kind === 'result') results.push(task);
      if (kind === 'task') {
        taskOf.set(event.agent, task);
        script.tasks[task] = text;
        script.threads[task] = [];
      }
    }
    if (event.type !== 'round.finished' || event.discarded || !(event.text || event.calls.length > 0)) continue;
    const calls = event.calls.map((call) => ({ tool: call.tool, args: JSON.parse(call.arguments) }));
    const after = event.agent === 'leader' && results.length > 0 ? [...results] : undefined;
    script.threads[taskOf.get(event.agent) ?? 'leader'].push({ text: event.text, calls, after });
  }
  const { leader } = script.threads;
  script.threads.leader = leader.filter((round) => round.calls.length > 0 || round === leader.at(-1));
  writeFileSync(fileOf(job), `${JSON.stringify(script, null, 1).replaceAll(workspace, WORKSPACE)}\n`);
}

export const loadScript = (job, workspace) =>
  JSON.parse(readFileSync(fileOf(job), 'utf8').replaceAll(WORKSPACE, workspace));
