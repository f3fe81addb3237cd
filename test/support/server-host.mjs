// A process that runs the built `muster serve` for one test after another. Most of a start goes into loading and
// compiling modules, which this pays for once.
import { syncBuiltinESMExports } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import v8 from 'node:v8';

// Once the server has tuned V8's heap, each later thread must compile Node's own modules again.
v8.setFlagsFromString = () => {};
syncBuiltinESMExports();

const [command] = process.argv.slice(2);
const { exit } = process;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
let runs = 0;
let finished;

process.on('disconnect', () => exit());
process.on('message', (message) => (message === 'finish' ? finish() : start(message)));

/** The query makes Node run the command's own file again, and take all that it imports from the cache. */
function start({ args, env }) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [process.execPath, command, ...args];
  finished = import(`${command}?run=${++runs}`);
}

/** Shuts the server down as Ctrl-C does, but keeps the process. Tells the parent whether nothing was left running. */
async function finish() {
  const exited = new Promise((resolve) => {
    process.exit = resolve;
  });
  interruptWithoutDeadline();
  await Promise.all([finished, exited]);
  process.exit = exit;
  for (const signal of SIGNALS) process.removeAllListeners(signal);
  process.stdout.removeAllListeners('error');
  process.send({ clean: !process.exitCode && (await becomesIdle()) });
}

/** A signal also starts a timer that ends the process, which would fire during a later test. */
function interruptWithoutDeadline() {
  const real = setTimeout;
  const timers = [];
  globalThis.setTimeout = (...args) => timers[timers.push(real(...args)) - 1];
  process.emit('SIGINT');
  globalThis.setTimeout = real;
  timers.forEach(clearTimeout);
}

/**
 * Whether only stdout, stderr and the channel to the parent stay open. One look is not enough, since it may fall
 * between two steps of some work.
 */
async function becomesIdle() {
  let idleLooks = 0;
  for (let looks = 0; looks < 50 && idleLooks < 3; looks++) {
    await sleep(4);
    idleLooks = openResources().length <= 3 ? idleLooks + 1 : 0;
  }
  return idleLooks === 3;
}

/** On PostgreSQL, BullMQ leaves the timer of its last wait for a job to run out. */
function openResources() {
  const all = process.getActiveResourcesInfo();
  return process.env.MUSTER_DATABASE_URL ? all.filter((kind) => kind !== 'Timeout') : all;
}
