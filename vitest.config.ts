import { defineConfig } from 'vitest/config';

const patience = { testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 15_000 } } };

export default defineConfig({
  test: {
    globalSetup: 'test/support/postgres.ts',
    projects: [
      { test: { ...patience, name: 'all', include: ['test/**/*.test.ts'] } },
      {
        test: {
          ...patience,
          name: 'postgres',
          include: ['test/team/*.test.ts', 'test/api/viewers.test.ts'],
          exclude: ['**/llama.test.ts', '**/data-folder-faults.test.ts'],
          setupFiles: 'test/support/on-postgres.ts',
        },
      },
    ],
  },
});
