// What a model did in one job, kept so that it can be played again.
//
// A script has a list of rounds for the leader, and one for each task. A round's `after` names the tasks whose results
// had come. Rounds in which an agent only waited are not played, since the program causes those and the model does not.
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
  writeFileSync(fileOf(job), `${JSON.stringify(script, null, 1).replaceAll(workspace, WORKSPACE)}\n`);
}

/** What every contender can do. A browser, a skill or a server in the background is played by none. */
const COMMON_TOOLS = ['read_file', 'write_file', 'edit_file', 'list_files', 'search_files', 'run_command', 'assign'];
const isCommon = ({ tool, args }) =>
  COMMON_TOOLS.includes(tool) && !args.background && !args.path?.startsWith('output:');

export function loadScript(job, workspace) {
  const script = JSON.parse(readFileSync(fileOf(job), 'utf8').replaceAll(WORKSPACE, workspace));
  for (const [name, rounds] of Object.entries(script.threads))
    script.threads[name] = rounds
      .map((round) => ({ ...round, calls: round.calls.filter(isCommon) }))
      .filter(({ calls }, index) => calls.length > 0 || index === rounds.length - 1);
  return script;
}
