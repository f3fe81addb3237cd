// Preloaded into the server under measurement, to report its own CPU time and memory when signalled.
import { isMainThread } from 'node:worker_threads';

const cpu = () => Object.values(process.cpuUsage()).reduce((user, system) => (user + system) / 1000);

if (isMainThread) {
  process.on('SIGWINCH', () => console.log(cpu()));
  process.on('SIGUSR2', () => {
    const cpuBefore = cpu();
    for (let pass = 0; pass < 3; pass++) globalThis.gc();
    const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
    console.log(
      JSON.stringify({ cpuBefore, cpuAfter: cpu(), heapMB: (heapUsed + arrayBuffers) / 2 ** 20, rssMB: rss / 2 ** 20 }),
    );
  });
}

// The programs that the server starts are not measured, and in a sandbox they could not load this file.
delete process.env.NODE_OPTIONS;
