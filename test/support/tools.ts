import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, writeFiles } from './folders.ts';
import { startMuster } from './muster.ts';
import { controlTeam, createPuppetModel } from './puppet.ts';

export const SECRET = 'sk-live-0123456789abcdefs';

/**
 * A real server on a new workspace that holds `files`, and a conversation whose leader makes the calls that the test
 * names. `dataIn` puts the data folder inside the workspace, `create` holds the fields of that command, and the other
 * options are those of `startMuster`. `open` starts another conversation.
 */
export async function setUp(files = {}, { dataIn, create, settings, env, args = [], ...options } = {}) {
  const workspace = tempFolder(files);
  const dataFolder = dataIn ? join(workspace, dataIn) : tempFolder();
  const search = { provider: 'brave', apiKey: SECRET };
  writeFiles(dataFolder, { 'settings.json': JSON.stringify({ permissions: 'unrestricted', search, ...settings }) });
  const { script, plan } = createPuppetModel();
  const muster = await startMuster({
    script,
    args: ['--data', dataFolder, '--workspace', workspace, ...args],
    // No test here is about compaction, however much it reads.
    env: { MUSTER_CONTEXT_WINDOW: '10000000', ...env },
    ...options,
  });
  const open = async (fields) => controlTeam(await muster.create(fields), plan);
  const onDisk = (path) => readFileSync(join(workspace, path), 'utf8');
  return { muster, workspace, dataFolder, onDisk, open, ...(await open(create)) };
}

/** The message of the error that `result` must end in. */
export const failure = (result) =>
  result.then(
    (text) => Promise.reject(new Error(`Expected an error, but got: ${text}`)),
    (error) => error.message,
  );

/** Those of `ids` that still run. A process that has ended and awaits its parent does not. */
export function alive(ids) {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,stat='], { encoding: 'utf8' });
  const rows = table.split('\n').map((row) => row.trim().split(/\s+/));
  return rows.filter(([id, state]) => ids.includes(id) && !state.startsWith('Z')).map(([id]) => id);
}

export const numbered = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');
