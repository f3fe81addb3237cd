// From the command to its prompt, in tmux. Muster shows that once its server is up. Each agent has no network and a home folder of its own.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { tempFolder } from '../test/support/folders.ts';
import { needs } from '../test/support/programs.ts';
import { AGENTS, musterLike } from './requests/agents.mjs';
import { median, report, time } from './support/measure.ts';

const SAMPLES = 5;
const POLL_MS = 20;
const OFFLINE = ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--unshare-pid', '--die-with-parent'];

/** The agent without the arguments of its one-task form. No request is made, so the provider's address is never used. */
function contender(agent, words, ready) {
  const { provider, model } = AGENTS.opencode;
  const { command, env, files } = agent.launch({ origin: 'http://127.0.0.1:9', provider, model, settings: {} });
  const home = tempFolder({ ...files, 'project/README.md': '' });
  const variables = { HOME: home, TERM: 'tmux-256color', PATH: `/usr/bin:/bin:${dirname(process.execPath)}`, ...env };
  const environment = ['env', '-i', ...Object.entries(variables).map(([name, value]) => `${name}=${value}`)];
  return { home, ready, command: [...OFFLINE, ...environment, ...command.slice(0, words)], timings: [] };
}

async function timeToReady({ home, command, ready }) {
  const socket = `${tempFolder()}/tmux`;
  const tmux = (...args) => promisify(execFile)('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args]);
  await tmux('new-session', '-d', '-x', '120', '-y', '40', 'cat');
  try {
    return await time(async () => {
      await tmux('new-window', '-c', `${home}/project`, ...command);
      const screen = async () => (await tmux('capture-pane', '-p')).stdout;
      await expect.poll(screen, { interval: POLL_MS, timeout: 25_000 }).toMatch(ready);
    });
  } finally {
    await tmux('kill-server');
  }
}

test('the interactive session is ready', { timeout: 300_000 }, async (context) => {
  needs(context, 'tmux');
  needs(context, 'bwrap');
  if (!existsSync(new URL('agents/node_modules', import.meta.url))) context.skip('Run "npm run install:agents" first.');
  const muster = contender(musterLike(AGENTS.opencode), 2, /Type a job.*deepseek/s);
  const opencode = contender(AGENTS.opencode, 1, /Ask anything/);
  for (let round = 0; round <= SAMPLES; round++)
    for (const one of [muster, opencode]) one.timings.push(await timeToReady(one));

  const row = (start, pick) => {
    const [ours, theirs] = [pick(muster.timings), pick(opencode.timings)].map(Math.round);
    return { Start: start, 'Muster ms': ours, 'opencode ms': theirs, Ratio: ours / theirs };
  };
  report('From the command to the prompt', [
    row('The first in a new home folder', ([first]) => first),
    row(`Later ones, median of ${SAMPLES}`, ([, ...later]) => median(later)),
  ]);
});
