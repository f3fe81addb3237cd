import { defineConfig } from 'vitest/config';

// These need the agents that bench/agents installs, and no network, so `npm test` leaves them out.
export default defineConfig({
  test: {
    include: ['test/vendors/*.check.ts'],
    testTimeout: 240_000,
    retry: 1,
    env: { TEST_PATIENCE_MS: '90000' },
    expect: { poll: { timeout: 60_000 } },
  },
});
