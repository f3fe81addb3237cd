import { defineConfig } from 'vitest/config';

const common = {
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 15_000, interval: 20 } },
  // A worker keeps its modules, its Chromium and its server processes from one file to the next.
  isolate: false,
  unstubEnvs: true,
  env: { TEST_REUSE_PROCESSES: process.env.TEST_REUSE_PROCESSES ?? '1' },
};

export default defineConfig({
  test: {
    globalSetup: 'test/support/postgres.ts',
    projects: [
      { test: { ...common, name: 'all', include: ['test/**/*.test.ts'] } },
      {
        test: {
          ...common,
          name: 'postgres',
          include: [
            'test/team/{context,journal,loop,mail}/*.test.ts',
            'test/team/**/{approvals,teamwork}.test.ts',
            'test/api/socket/viewers.test.ts',
          ],
          exclude: ['**/data-folder-faults.test.ts'],
          setupFiles: 'test/support/on-postgres.ts',
        },
      },
    ],
  },
});
