// What Muster adds to the four vendors' agents. They call their vendors, so this file runs itself again with no network.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { test } from 'vitest';
import { AGENT_PRESETS } from '../server/models/agents/presets.ts';
import { tempFolder, writeFiles } from '../test/support/folders.ts';
import { startVendorModel } from '../test/vendors/model.ts';
import { installed, isOffline, setUpVendors, startWithVendors, VENDORS } from '../test/vendors/vendors.ts';
import { converse } from './support/drive.ts';
import { median, report, startMeasured } from './support/measure.ts';

const INTERRUPTS = 11;
const TOKENS = 1500;

/** A model that hangs in mid-sentence. `next` gives the request that follows, and when it came. */
function hangingModel() {
  let onRequest;
  return {
    next: () => new Promise((resolve) => (onRequest = resolve)),
    reply(request) {
      onRequest({ ...request, at: performance.now() });
      return { text: 'Some words', hangs: true };
    },
  };
}

/** The median times from `say` until the model's stream is closed, and until it is sent the new message. */
async function timeInterrupts(model, say) {
  const [closed, heard] = [[], []];
  let [request] = await Promise.all([model.next(), say('Go')]);
  for (let index = 0; index < INTERRUPTS; index++) {
    await sleep(300);
    const began = performance.now();
    const [following] = await Promise.all([model.next(), say(`Redirect ${index}`)]);
    closed.push((await request.closed) - began);
    heard.push(following.at - began);
    request = following;
  }
  return { closed: median(closed), heard: median(heard) };
}

/** With the SDK's client and no sandbox, and otherwise as Muster starts it. */
async function interruptDirectly(name) {
  const model = hangingModel();
  const { command, args, env: own, files = {}, meta } = AGENT_PRESETS[`agent/${name}`];
  const { env } = await setUpVendors({ [name]: model.reply });
  writeFiles(env.HOME, files);
  const cwd = tempFolder();
  const child = spawn(command, args, {
    cwd,
    env: { ...env, ...own },
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  const stream = acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout));
  const { agent } = acp.client({ name: 'bench' }).connect(stream);
  try {
    await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
    const { sessionId } = await agent.request('session/new', { cwd, mcpServers: [], _meta: meta });
    let prompt;
    return await timeInterrupts(model, async (text) => {
      if (prompt) await Promise.all([agent.notify('session/cancel', { sessionId }), prompt]);
      prompt = agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }).catch(() => {});
    });
  } finally {
    process.kill(-child.pid, 'SIGKILL');
    await once(child, 'exit');
  }
}

async function interruptInMuster(name) {
  const model = hangingModel();
  const { muster } = await startWithVendors({ [name]: model.reply });
  const team = await muster.create({ model: `agent/${name}` });
  return timeInterrupts(model, team.send).finally(muster.kill);
}

/** One token in each chunk, a millisecond apart, so that neither side gains by reading many at once. */
const talk = ({ step }) => ({ text: 'Here it is.', trickle: step % 2 === 1 ? TOKENS : 1 });

/** The server's CPU microseconds for each token: a long reply less a short one, after a pair to warm up. */
async function cpuPerToken(muster, model) {
  const team = await converse(muster, { model });
  const figures = [];
  for (let pair = 0; pair < 4; pair++) {
    const short = await muster.cost(() => team.say('Go'));
    const long = await muster.cost(() => team.say('Go'));
    figures.push((1000 * (long.cpuMs - short.cpuMs)) / (TOKENS - 1));
  }
  await muster.kill();
  return median(figures.slice(1));
}

test.runIf(!isOffline)('the vendors’ agents', ({ skip }) => {
  const isReady = existsSync(installed('.bin')) && Number.parseInt(process.versions.node, 10) >= 22;
  skip(!isReady, 'This needs Node 22 or later, and `npm run install:agents`.');
  const again = 'run offline -- vitest run --config bench/vitest.config.ts bench/agents.bench.ts';
  execFileSync('npm', again.split(' '), { stdio: 'inherit' });
});

test.runIf(isOffline)('an interrupt', async () => {
  const rows = [];
  for (const agent of Object.keys(VENDORS)) {
    const [direct, inMuster] = [await interruptDirectly(agent), await interruptInMuster(agent)];
    rows.push({
      agent,
      'stream closed, directly': direct.closed,
      'closed, in Muster': inMuster.closed,
      'next request, directly': direct.heard,
      'next, in Muster': inMuster.heard,
    });
  }
  report(`An interrupt in mid-stream, as the median milliseconds of ${INTERRUPTS}`, rows);
});

test.runIf(isOffline)('a relayed token', async () => {
  const { origin } = await startVendorModel('read_file', talk);
  const builtIn = await startMeasured({ env: { OPENAI_BASE_URL: `${origin}/v1`, MUSTER_MODEL: 'scripted' } });
  const rows = [{ member: 'built-in', 'server CPU µs a token': await cpuPerToken(builtIn) }];
  for (const name of Object.keys(VENDORS)) {
    const { muster } = await startWithVendors({ [name]: talk }, { start: startMeasured });
    rows.push({ member: name, 'server CPU µs a token': await cpuPerToken(muster, `agent/${name}`) });
  }
  report(`A reply of ${TOKENS} tokens, with one viewer`, rows);
});
