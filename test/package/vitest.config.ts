import { defineConfig } from 'vitest/config';

// These install from the registry and build twice, so `npm test` leaves them out.
export default defineConfig({
  test: { include: ['test/package/*.check.ts'], testTimeout: 900_000, hookTimeout: 120_000 },
});
