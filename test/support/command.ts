// Starts the built `muster` command, in a new process or in one that an earlier test's server has left.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const BUILT = new URL('../../dist/muster.js', import.meta.url);
export const MUSTER = fileURLToPath(BUILT);
const HOST = fileURLToPath(new URL('server-host.mjs', import.meta.url));
const SHUTDOWN_MS = 3000;

/** Variables that Node or a library reads only once in a process. A host is given NODE_OPTIONS when it starts. */
const READ_ONCE = /^(NODE_(?!OPTIONS)|OTEL_|SSL_|TZ$)|_PROXY$/i;

/** By their NODE_OPTIONS. */
const idleHosts = new Map();

/** `output` grows as the command writes, and `ended` gives its exit code and all of its output. */
function follow(child, closed) {
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  return { child, output, ended: closed.then(([code]) => ({ code, ...output })) };
}

/** `wrapper` is a command line to run it through. */
export function inNewProcess(args, env, wrapper = []) {
  const [program, ...rest] = [...wrapper, process.execPath, MUSTER, ...args];
  const child = spawn(program, rest, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  return follow(child, closed);
}

export const canReuseProcess = (env) =>
  process.env.TEST_REUSE_PROCESSES === '1' && !Object.keys(env).some((name) => READ_ONCE.test(name));

function startHost(env) {
  const host = spawn(process.execPath, [HOST, new URL('cli.js', BUILT).href], {
    env,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  // A message to a host that has just ended is no fault: `closed` reports the end.
  host.on('error', () => {});
  return { host, closed: new Promise((resolve) => host.on('close', (code) => resolve([code]))) };
}

/**
 * For `muster serve`. The server still has a real process to itself, which signals stop and kill. That process serves
 * a later test only if this one neither signalled it nor asked for its id, and the server left nothing running.
 */
export function inReusedProcess(args, { NODE_OPTIONS, ...env }) {
  const idle = idleHosts.get(NODE_OPTIONS) ?? [];
  idleHosts.set(NODE_OPTIONS, idle);
  const { host, closed } = idle.pop() ?? startHost({ NODE_OPTIONS });
  let touched = false;
  const child = {
    stdout: host.stdout.pipe(new PassThrough()),
    stderr: host.stderr.pipe(new PassThrough()),
    get pid() {
      touched = true;
      return host.pid;
    },
    kill(signal) {
      touched = true;
      return host.kill(signal);
    },
  };
  host.send({ args, env });

  onTestFinished(async () => {
    if (!touched && host.connected && (await shutsDownCleanly(host))) {
      host.stdout.unpipe();
      host.stderr.unpipe();
      idle.push({ host, closed });
      return;
    }
    host.kill('SIGKILL');
    await closed;
  });
  return follow(child, closed);
}

function shutsDownCleanly(host) {
  host.send('finish');
  return once(host, 'message', { signal: AbortSignal.timeout(SHUTDOWN_MS) }).then(
    ([{ clean }]) => clean,
    () => false,
  );
}
