import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_SCHEMA, runMigrations } from 'bullmq';
import pg from 'pg';
import { messageOf } from '../../../shared/util/text.ts';
import { log } from '../log.ts';

const RETRY_MS = 250;
const REPEAT_FAULT_MS = 30_000;

/** Without the timeouts, a connection that died in silence would be waited on for hours. */
export const connectionTo = (url: string): pg.ClientConfig => ({
  connectionString: url,
  keepAlive: true,
  keepAliveInitialDelayMillis: 5000,
  connectionTimeoutMillis: 10_000,
  query_timeout: 10_000,
});

/** Connections for BullMQ, with its tables up to date. Each worker keeps one of them to listen on. */
export async function openQueuePool(url: string, max: number): Promise<pg.Pool> {
  const client = new pg.Client({ ...connectionTo(url), query_timeout: undefined }).on('error', reportFault);
  await client.connect();
  await runMigrations(client, DEFAULT_SCHEMA).finally(() => client.end());
  return new pg.Pool({
    ...connectionTo(url),
    max,
    // The queue need not wait for the disk: the journal's next commit takes all that came before it there.
    onConnect: (each) =>
      each.query(
        `SET search_path = ${DEFAULT_SCHEMA}; SET synchronous_commit = off; SET idle_in_transaction_session_timeout = 3000`,
      ),
  }).on('error', reportFault);
}

const reported = new Set<string>();

/** In an outage every loop meets the same fault several times a second. */
export function reportFault(error: unknown): void {
  const message = messageOf(error);
  if (reported.has(message)) return;
  reported.add(message);
  setTimeout(() => reported.delete(message), REPEAT_FAULT_MS).unref();
  log.warn(`The database failed, and Muster tries again: ${message}`);
}

export const beforeRetry = (): Promise<void> => sleep(RETRY_MS);
