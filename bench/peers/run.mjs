// Prints the comparison. Each sample is a fresh, warmed-up process, and the contenders take turns.
import { loadavg } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { muster } from './contenders/muster.mjs';
import { opencode } from './contenders/opencode.mjs';
import { pi } from './contenders/pi.mjs';
import { measure } from './measure.mjs';
import { table } from './report.mjs';
import { launchModel, withServer } from './stage.mjs';
import { memoryMB } from './usage.mjs';
import { parseWorkload, warmUp, workloads } from './workloads.mjs';

const USAGE = 'npm run bench:peers -- [WORKLOAD,...] [CONTENDER,...] [--samples 3] [--profile DIR]';
const CONTENDERS = { muster, pi, opencode };
/** It is slow, so unless it is asked for by name it runs only these. */
const FOR_OPENCODE = ['W1', 'W3', 'W4'];
const SETTLE_MS = 1000;
const PATIENCE_MS = 5 * 60_000;

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { samples: { type: 'string', default: '3' }, profile: { type: 'string' } },
  });
  const [labels = Object.keys(workloads), named] = positionals.map((list) => list.split(','));
  if (!(values.samples >= 1)) throw new Error('--samples is a positive number.');
  const unknown = named?.find((name) => !Object.hasOwn(CONTENDERS, name));
  if (unknown) throw new Error(`Not a contender: ${unknown}`);
  const namesFor = (label) =>
    named ?? Object.keys(CONTENDERS).filter((name) => name !== 'opencode' || FOR_OPENCODE.includes(label));
  return {
    ...values,
    plan: labels.map((label) => ({ label, workload: parseWorkload(label), names: namesFor(label) })),
  };
}

async function sample(server, workload) {
  await sleep(SETTLE_MS);
  const idleMB = memoryMB(server.pid);
  await measure(server, warmUp);
  return { readyMs: server.readyMs, idleMB, ...(await measure(server, workload)) };
}

async function compare({ plan, samples: count, profile }) {
  const modelUrl = await launchModel().url;
  const nodeFlags = profile && ['--cpu-prof', `--cpu-prof-dir=${resolve(profile)}`];
  const late = () => sleep(PATIENCE_MS).then(() => Promise.reject(new Error('not done in five minutes')));
  const samples = [];
  for (const { label, workload, names } of plan)
    for (let turn = 0; turn < count; turn++)
      for (const name of names) {
        const result = await withServer(CONTENDERS[name], { modelUrl, workload, nodeFlags }, (server) =>
          Promise.race([sample(server, workload), late()]),
        ).catch((error) => ({ error: `FAILED: ${error.message}` }));
        console.error(
          `${label} ${name}: ${result.error ?? `${result.cpuMs} ms of CPU, ${result.requests} model calls, load ${loadavg()[0]}`}`,
        );
        samples.push({ workload: label, contender: name, ...result });
      }
  console.log(`\n${table(samples)}\n\nMedians of ${count} samples on Node ${process.version}.`);
  return samples.every(({ error }) => !error);
}

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
try {
  process.exit((await compare(readArguments())) ? 0 : 1);
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(2);
}
