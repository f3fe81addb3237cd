// Plays each job's script through Muster and its peers, and prints what each would be billed.
//
//   npm run bench:bill -- [JOB...] [--only NAME]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { AGENTS, musterLike } from '../../requests/agents.mjs';
import { inNewHome, runAgent } from '../../requests/launch.mjs';
import { faultIn, loadJobs, setUp, taskForTeam } from '../jobs.mjs';
import { loadScript } from '../script.mjs';
import { DIALECTS } from './dialects.mjs';
import { startProvider } from './provider.mjs';

const MARKETS = [
  { provider: 'anthropic', model: 'claude-sonnet-5-5', names: ['muster', 'claude', 'opencode'] },
  { provider: 'openai', model: 'gpt-5.5', names: ['muster', 'codex', 'opencode'] },
];

/** How each is started so that it asks nobody, with the job's context window if it has one. */
const LAUNCHES = {
  muster: (given, contextWindow) => musterLike(given).launch({ ...given, settings: { contextWindow } }),
  claude(given, window) {
    const { command, env } = AGENTS.claude.launch(given);
    const compaction = window && { CLAUDE_CODE_MAX_CONTEXT_TOKENS: window };
    return { command: [...command, '--allowedTools', 'Bash,Edit,Write,Agent'], env: { ...env, ...compaction } };
  },
  codex(given, window) {
    const { command, ...rest } = AGENTS.codex.launch(given);
    const compaction = window ? ['-c', `model_context_window=${window}`] : [];
    return { ...rest, command: [...command, '--sandbox', 'workspace-write', ...compaction] };
  },
  opencode: (given, context) =>
    AGENTS.opencode.launch({ ...given, settings: context && { limit: { context, output: context / 6 } } }),
};

/** Every request's charge. The hidden check must pass, or the contender did not do the same work. */
const play = (job, name, { provider, model }) =>
  inNewHome(async (home) => {
    const workspace = join(home, 'project');
    setUp(job, workspace);
    const server = await startProvider(provider, loadScript(job, workspace), DIALECTS[name](workspace, provider));
    const launch = LAUNCHES[name](
      { origin: server.origin, provider, model, task: taskForTeam(job) },
      job.contextWindow,
    );
    await runAgent(home, launch).finally(server.close);
    const unplayed = server.unplayed();
    const fault = unplayed.length > 0 ? `it ended before ${unplayed.join(', ')} did` : faultIn(job, workspace);
    if (fault) throw new Error(`${name} failed the job "${job.name}" on ${provider}: ${fault}`);
    return server.charges;
  });

const total = (charges, field) => Math.round(charges.reduce((sum, charge) => sum + charge[field], 0));
const percent = (part, whole) => Number(((100 * part) / whole).toFixed(1));
const ofKind = (charges, wanted) => charges.filter(({ kind }) => kind === wanted);

const { values, positionals } = parseArgs({
  options: { only: { type: 'string', multiple: true } },
  allowPositionals: true,
});
const jobs = await loadJobs(positionals);
for (const market of MARKETS) {
  const table = {};
  for (const name of market.names.filter((name) => values.only?.includes(name) ?? true)) {
    const all = [];
    const put = (row, value) => Object.assign(table, { [row]: { ...table[row], [name]: value } });
    for (const job of jobs) {
      const charges = await play(job, name, market);
      put(job.name, total(charges, 'price'));
      all.push(...charges);
    }
    put('All jobs', total(all, 'price'));
    put('Of that, input', total(all, 'inputPrice'));
    put('Requests', all.length);
    put('Summaries', ofKind(all, 'summary').length);
    put('Input read from the cache, %', percent(total(all, 'read'), total(all, 'input')));
    put('Input in rounds that only wait, %', percent(total(ofKind(all, 'idle'), 'input'), total(all, 'input')));
  }
  console.log(`\nPriced tokens on ${market.provider}`);
  console.table(table);
}
