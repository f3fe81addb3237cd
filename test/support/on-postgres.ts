// Runs a file's scenarios with MUSTER_DATABASE_URL set: `prepare` passes this on to every server that a test starts.
import { beforeEach } from 'vitest';
import { freshDatabase } from './postgres.ts';

beforeEach(async (context) => {
  process.env.TEST_DATABASE_URL = await freshDatabase(context);
});
