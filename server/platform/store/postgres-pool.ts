import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { migrate } from './postgres-schema.ts';

/** How long a statement waits for a database that is restarting. */
const RETRY_FOR_MS = 30_000;
/** Without it, a connection that died silently, as in a failover, would block every commit for a quarter of an hour. */
const QUERY_TIMEOUT_MS = 15_000;

/** The settings that Muster relies on, whatever the database's defaults are. A stricter `synchronous_commit` stays. */
const SESSION = `SET search_path = muster, public;
  SET default_transaction_isolation = 'read committed';
  SET idle_in_transaction_session_timeout = '2s';
  SET extra_float_digits = 1;
  SET jit = off;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

/** By SQLSTATE: a lost connection, a server that is stopping, starting or full, and a standby not yet promoted. */
const OUTAGE = /^(08|57P0[1235]|53300|25006|25P03)/;
/** A deadlock, or a row whose conversation was deleted meanwhile. The statement had no effect, so it can be repeated. */
const RACE = /^(40|23503)/;

const isOutage = (error: unknown): boolean =>
  error instanceof pg.DatabaseError ? OUTAGE.test(error.code ?? '') : !(error instanceof RangeError);
const isRace = (error: unknown): boolean => error instanceof pg.DatabaseError && RACE.test(error.code ?? '');

interface Outcome<Row> {
  rows: Row[];
  changed: boolean;
  /** An earlier attempt got no answer, and may have committed. */
  inDoubt: boolean;
}

/** Connections that run prepared statements, each in a commit of its own, and outlast a restart of the database. */
export function openPool(url: string) {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'muster',
    max: 5,
    idleTimeoutMillis: 60_000,
    connectionTimeoutMillis: 5000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types,
    // A broken connection also fails the statement that it runs, if any, and then leaves the pool.
    onConnect: (client) => client.on('error', () => {}).query(SESSION),
  }).on('error', () => {});

  async function withClient<Result>(work: (client: pg.ClientBase) => Promise<Result>): Promise<Result> {
    const client = await pool.connect();
    try {
      const result = await work(client);
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }
  const throwUnusable = (error: unknown): never => {
    throw new Error(`The PostgreSQL database cannot be used: ${messageOf(error)}`);
  };
  const migrated = withClient(migrate).catch(throwUnusable);
  migrated.catch(() => {}); // The failure is reported to whoever uses the pool.
  const names = new Map<string, string>();

  return {
    async run<Row extends unknown[]>(text: string, values: unknown[], keepsPlan = true): Promise<Outcome<Row>> {
      await migrated;
      const name = names.get(text) ?? `muster${names.size}`;
      names.set(text, name);
      let inDoubt = false;
      let deadline: AbortSignal | undefined;
      for (let pause = 25; ; pause = Math.min(pause * 2, 400)) {
        let sent = false;
        try {
          const { rows, rowCount } = await withClient((client) => {
            sent = true;
            const statement = {
              name: keepsPlan ? name : undefined,
              text,
              values,
              rowMode: 'array',
              query_timeout: QUERY_TIMEOUT_MS,
            };
            return client.query<Row>(statement);
          });
          return { rows, changed: Boolean(rowCount), inDoubt };
        } catch (error) {
          deadline ??= timeoutSignal(RETRY_FOR_MS);
          if (pool.ending) throw new Error('The store is closed.');
          if (!(isOutage(error) || isRace(error)) || deadline.aborted) throwUnusable(error);
          inDoubt ||= sent && isOutage(error);
          await sleep(pause);
        }
      }
    },

    async ready(): Promise<void> {
      await migrated;
      await pool.query({ text: 'SELECT', query_timeout: 5000 } as pg.QueryConfig).catch(throwUnusable);
    },

    close: (): Promise<void> => pool.end(),
  };
}
