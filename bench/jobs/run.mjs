// Gives each job to your configured model, as a team and solo, and prints how it did. It spends real tokens.
//
//   npm run bench:jobs -- [JOB...] [--as team|solo] [--record] [-- FLAGS OF muster run, such as --model NAME]
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { MUSTER } from '../requests/agents.mjs';
import { inNewHome } from '../requests/launch.mjs';
import { faultIn, loadJobs, setUp, taskForTeam } from './jobs.mjs';
import { saveScript } from './script.mjs';

const given = process.argv.slice(2);
const flags = given.includes('--') ? given.splice(given.indexOf('--')).slice(1) : [];
const { values, positionals } = parseArgs({
  args: given,
  options: { as: { type: 'string', multiple: true, default: ['team', 'solo'] }, record: { type: 'boolean' } },
  allowPositionals: true,
});

const WAYS = { team: (job) => [taskForTeam(job)], solo: (job) => ['--role', 'generalist', job.task] };

function attempt(job, way, folder) {
  const workspace = join(folder, 'project');
  setUp(job, workspace);
  const started = Date.now();
  const { stdout, stderr } = spawnSync(
    process.execPath,
    [MUSTER, 'run', '--json', '--workspace', workspace, ...flags, ...WAYS[way](job)],
    { encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'], maxBuffer: Infinity },
  );
  const seconds = Math.round((Date.now() - started) / 1000);
  const events = stdout.split('\n').flatMap((line) => (line ? JSON.parse(line).event : []));
  const all = (type) => events.filter((event) => event.type === type);
  const rounds = all('round.finished');
  if (rounds.every(({ discarded }) => discarded)) throw new Error(`The model gave no reply.\n${stderr}`);

  const fault = faultIn(job, workspace);
  if (fault) console.error(`${job.name}, ${way}: ${fault}`);
  else if (values.record && way === 'team') saveScript(job, events, workspace);
  const total = (field) => rounds.reduce((sum, { usage }) => sum + (usage[field] ?? 0), 0);
  return {
    job: job.name,
    as: way,
    passed: !fault,
    dollars: rounds.some(({ usage }) => usage.unpriced) ? 'no prices' : Number(total('usd').toFixed(3)),
    input: total('input'),
    cached: total('cached'),
    output: total('output'),
    seconds,
    rounds: rounds.length,
    approvals: all('approval.requested').length,
  };
}

const rows = [];
for (const job of await loadJobs(positionals))
  for (const way of values.as) {
    if (!WAYS[way]) throw new Error(`--as is team or solo, not "${way}".`);
    console.error(`${job.name}, ${way}…`);
    rows.push(await inNewHome((folder) => attempt(job, way, folder)));
  }
console.table(rows);
process.exitCode = rows.every(({ passed }) => passed) ? 0 : 1;
