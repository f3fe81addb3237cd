// The lines of a shell example that start Muster are run by bash, in a new home folder with a scripted model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import manifest from '../../package.json';
import { playScenario } from '../models/providers/scenario.ts';
import { tempFolder } from '../support/folders.ts';
import { MUSTER, prepare } from '../support/muster.ts';
import { freshDatabase } from '../support/postgres.ts';
import { ROOT } from './pages.ts';

const STARTS_MUSTER = /^(?:\w+=\S+ )*(?:muster|npx muster|npm start)\b/;
/** A real provider, a plugin from GitHub, or a terminal. */
const NEEDS_OUTSIDE = /MUSTER_MODEL=|muster plugins (add|remove)|muster( --\w+)? *(#|$)/;

/** What the examples' words mean here. Every server takes a free port. */
const PROGRAMS = `
muster() { exec node "$MUSTER" --port 0 "$@"; }
npx() { "$@"; }
npm() { exec ${manifest.scripts.start} --port 0 "\${@:3}"; }
`;

async function startCollector() {
  const server = createServer((request, response) => request.resume().on('end', () => response.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** It must end with 0. A server is stopped once it has printed its link. */
async function runLine(line, options) {
  const child = spawn('bash', ['-c', PROGRAMS + line], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  let said = '';
  child.stderr.on('data', (text) => (said += text));
  child.stdout.on('data', (text) => String(text).startsWith('Muster is ready: ') && child.kill('SIGTERM'));
  const [code] = await once(child, 'close');
  expect(code, `${line}\n${said}`).toBe(0);
}

/** Lines that install are left to test/package, and those that need something from outside are not run. */
export async function runShell(text, context) {
  const lines = text.split('\n').filter((line) => STARTS_MUSTER.test(line) && !NEEDS_OUTSIDE.test(line));
  if (lines.length === 0) return;
  const { environment } = await prepare({
    script: { leader: () => 'All done.', unnamed: ({ raw }) => playScenario(raw) },
  });
  const cwd = tempFolder({ 'workspace/README.md': 'A project.' });
  symlinkSync(join(ROOT, 'dist'), join(cwd, 'dist'));
  const options = { cwd, env: { ...environment, MUSTER } };
  for (const [, folder] of text.matchAll(/ ~\/(\S+)/g)) mkdirSync(join(environment.HOME, folder), { recursive: true });

  for (let line of lines) {
    if (line.includes('MUSTER_DATABASE_URL=')) line = line.replace(/postgres:\S+/, await freshDatabase(context));
    if (line.includes('OTEL_')) line = line.replace(/http:\S+/, await startCollector());
    if (/muster (migrate|backup)/.test(line)) await runLine('muster run "Something to copy"', options);
    await runLine(line, options);
  }
}
