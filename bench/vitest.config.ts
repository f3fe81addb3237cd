import { defineConfig } from 'vitest/config';

// Benchmarks borrow the tests' runner and harness. They run one at a time, so that none disturbs another.
export default defineConfig({
  test: {
    include: ['bench/*.bench.ts'],
    fileParallelism: false,
    disableConsoleIntercept: true,
    reporters: 'dot',
    testTimeout: 30 * 60_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
