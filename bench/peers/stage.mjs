// The scripted model, and one contender's server in a folder of its own.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text as readText } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { fileName, fileText } from './script.mjs';
import { warmUp } from './workloads.mjs';

/** Starts a server. `url` is the first URL that it prints. */
export function launch(command, args, settings) {
  const child = spawn(command, args, { ...settings, stdio: ['ignore', 'pipe', 'pipe'] });
  const log = readText(child.stderr);
  const kill = () => child.kill('SIGKILL');
  process.on('exit', kill);
  const ended = new Promise((resolve) => child.on('exit', resolve).on('error', resolve));
  const url = new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => /http:\S+/.test(line) && resolve(/http:\S+/.exec(line)[0]));
    void ended.then(async () => reject(new Error(`${command} ended before it listened: ${await log}`)));
  });
  async function stop() {
    child.kill();
    const force = setTimeout(kill, 5000);
    await ended;
    clearTimeout(force);
    process.off('exit', kill);
  }
  return { pid: child.pid, url, stop };
}

export const launchModel = () => launch(process.execPath, [fileURLToPath(new URL('model.mjs', import.meta.url))]);

/**
 * Resolves to what `work` makes of a fresh server, which it is given as `{ pid, url, readyMs, modelUrl, runTeam }`.
 * A contender starts its server and resolves to `runTeam(text, onDelta)`.
 */
export async function withServer(contender, { modelUrl, workload, nodeFlags = [], env: moreEnv }, work) {
  const dir = mkdtempSync(join(tmpdir(), 'muster-peers-'));
  const workspace = join(dir, 'workspace');
  mkdirSync(workspace);
  for (let round = 0; round < Math.max(workload.rounds, warmUp.rounds); round++)
    writeFileSync(join(workspace, fileName(round)), fileText(round));

  let server;
  let readyMs;
  async function start(command, args, env) {
    const began = performance.now();
    server = launch(command, args, {
      cwd: workspace,
      env: { PATH: process.env.PATH, HOME: dir, NODE_ENV: 'production', ...env, ...moreEnv },
    });
    const url = await server.url;
    readyMs = performance.now() - began;
    return url;
  }
  const startNode = (args, env) => start(process.execPath, [...nodeFlags, ...args], env);
  try {
    const members = Math.max(workload.members, warmUp.members);
    const runTeam = await contender({ dir, workspace, modelUrl, members, start, startNode });
    return await work({ pid: server.pid, url: await server.url, readyMs, modelUrl, runTeam });
  } finally {
    await server?.stop();
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
