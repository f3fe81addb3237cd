import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { needs } from '../support/programs.ts';

const MODEL_WRITER = fileURLToPath(new URL('../fixtures/tiny-gguf.mjs', import.meta.url));

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/**
 * Starts a real llama.cpp server until the test ends, and returns its base URL. Its model, `tiny`, understands nothing:
 * it says a short sentence or calls random tools with valid arguments. A token is about one byte of the prompt.
 */
export async function startLlamaServer(context, { contextWindow = 32_768, slots = 4, reasoning = false } = {}) {
  const program = needs(context, 'llama-server');
  const model = join(tempFolder(), 'tiny.gguf');
  execFileSync(process.execPath, [MODEL_WRITER, model]);
  const port = await freePort();
  const flags = `--jinja --host 127.0.0.1 --port ${port} --alias tiny -t 1 -c ${contextWindow * slots} -np ${slots}
    -n 2048 --reasoning ${reasoning ? 'on' : 'off'} --offline --no-ui`;
  const server = spawn(program, ['-m', model, ...flags.split(/\s+/)], {
    env: { ...process.env, OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  let log = '';
  server.stderr.setEncoding('utf8').on('data', (text) => {
    log = (log + text).slice(-2000);
  });

  const origin = `http://127.0.0.1:${port}`;
  while (server.exitCode === null && server.signalCode === null) {
    const health = await fetch(`${origin}/health`).catch(() => undefined);
    if (health?.ok) return `${origin}/v1`;
    await sleep(50);
  }
  throw new Error(`llama-server ended before it was ready:\n${log}`);
}
