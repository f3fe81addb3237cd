// Takes one sample in a fresh process, with only loopback, an empty environment and a new home folder.
// To time Muster alone while working on it: node bench/commands/once.mjs '{"files": 5000, "members": 5}'
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE, projectOf } from './projects.mjs';

export const CODEX = join(import.meta.dirname, 'node_modules/.bin/codex');

/** The time of the `first` command and of each `later` one. It rejects if any command fails. */
export async function sample({ files = 50_000, ...options }) {
  const task = { agent: 'muster', workspace: projectOf(files), codex: CODEX, commands: 30, ...options };
  const isolated = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
  const command = [process.execPath, join(import.meta.dirname, 'sample.mjs'), JSON.stringify(task)];
  // As for most people, the data folder is on the project's disk.
  const env = { PATH: process.env.PATH, HOME: mkdtempSync(join(CACHE, 'home-')) };
  try {
    return JSON.parse((await promisify(execFile)('bwrap', [...isolated, ...command], { env })).stdout);
  } finally {
    rmSync(env.HOME, { recursive: true, force: true });
  }
}

if (process.argv[1] === import.meta.filename) {
  const { first, later } = await sample(JSON.parse(process.argv[2] ?? '{}'));
  const at = (share) => later.toSorted((a, b) => a - b)[Math.floor(share * (later.length - 1))]?.toFixed(1);
  console.log(`first ${first.toFixed(0)} ms, then median ${at(0.5)}, fastest ${at(0)}, p95 ${at(0.95)}`);
}
