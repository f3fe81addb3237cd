import { once } from 'node:events';
import { startMuster } from '../../test/support/muster.ts';

/** In a server's environment, this lets it answer `probeOf`. */
export const NODE_OPTIONS = `--expose-gc --import=${new URL('probe.mjs', import.meta.url)}`;

async function ask({ child }, signal) {
  child.kill(signal);
  return JSON.parse((await once(child.stdout, 'data'))[0]);
}

/** A server's CPU time, and its memory after a collection. */
export const probeOf = (server) => ask(server, 'SIGUSR2');

/** A real server with its defaults, which also says what it costs. */
export async function startMeasured({ env, ...options }) {
  const muster = await startMuster({ record: false, env: { NODE_OPTIONS, ...env }, ...options });
  const probe = () => probeOf(muster.process);

  /** The server's CPU milliseconds so far, in all its threads but without the programs that it starts. */
  const cpuMs = () => ask(muster.process, 'SIGWINCH');

  /** The median wall and server CPU milliseconds of `count` runs of `work`. It forces no collection. */
  const cost = (work, count = 1) =>
    medianCost(count, async (index) => {
      const before = await cpuMs();
      const wallMs = await time(() => work(index));
      return { wallMs, cpuMs: (await cpuMs()) - before };
    });

  /** Wall and server CPU milliseconds of `work`, and the server's memory after it. */
  async function measure(work) {
    const before = await probe();
    const wallMs = await time(work);
    const { cpuBefore, heapMB, rssMB } = await probe();
    return { wallMs, cpuMs: cpuBefore - before.cpuAfter, heapMB, rssMB };
  }
  return Object.assign(muster, { probe, cpuMs, cost, measure });
}

export async function time(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

export const median = (values) => quantile(values, 0.5);

/** The median of each figure of these samples. */
export const mediansOf = (samples) =>
  Object.fromEntries(Object.keys(samples[0]).map((key) => [key, median(samples.map((sample) => sample[key]))]));

/** The median of `count` timings of `work`. */
export async function medianTime(count, work) {
  const timings = [];
  for (let index = 0; index < count; index++) timings.push(await time(() => work(index)));
  return median(timings);
}

/** The median of each figure of `count` costs. */
export async function medianCost(count, costOf) {
  const costs = [];
  for (let index = 0; index < count; index++) costs.push(await costOf(index));
  return mediansOf(costs);
}

/** Sends `text` and resolves when the conversation is idle again. It keeps no frames, so it suits long runs. */
export function runTurn(connection, conversation, text) {
  return new Promise((resolve, reject) => {
    let live = false;
    const onFrames = (frames) => {
      for (const { event, seq } of live ? frames : []) {
        if (event?.type !== 'conversation.state') continue;
        if (event.state === 'paused') reject(new Error(event.reason));
        if (event.state !== 'idle') continue;
        leave();
        resolve(seq);
      }
    };
    const onLive = () => {
      live = true;
      connection.request('send', { conversation, text }).catch(reject);
    };
    const leave = connection.subscribe(conversation, { onFrames, onLive, onError: reject });
  });
}

/** Prints rows as a Markdown table. */
export function report(title, rows) {
  const cell = (value) =>
    typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(3)) : value;
  const columns = Object.keys(rows[0]);
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((column) => cell(row[column])))];
  console.log(`\n${title}\n\n${lines.map((line) => `| ${line.join(' | ')} |`).join('\n')}\n`);
}
