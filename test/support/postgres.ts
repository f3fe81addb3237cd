import { execFile, execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { needs } from './programs.ts';

const DEBIAN = '/usr/lib/postgresql';
export const DATABASE_PASSWORD = 'pg-test-password-24680';

/** The path of one of PostgreSQL's programs. Without them, a test is skipped or fails as with `needs`. */
export function postgresProgram(name, context) {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  const folders = [...versions.map((version) => join(DEBIAN, version, 'bin')), ...process.env.PATH.split(delimiter)];
  const initdb = folders.map((folder) => join(folder, 'initdb')).find(existsSync) ?? needs(context, 'initdb');
  return join(dirname(realpathSync(initdb)), name);
}

/** PostgreSQL refuses to run as root. */
function account() {
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  return process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
}

const runIn = (folder, name, ...args) =>
  promisify(execFile)(postgresProgram(name), args, {
    ...account(),
    cwd: folder,
    env: { PATH: process.env.PATH, LC_ALL: 'C' },
  });
const start = (folder) => runIn(folder, 'pg_ctl', 'start', '-D', 'data', '-l', 'log');
const stop = (folder, mode) => runIn(folder, 'pg_ctl', 'stop', '-D', 'data', '-m', mode);

/** Runs SQL on a connection of its own, and gives the rows. */
export async function query(url, sql, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** Starts a server in `folder`, and gives the URL of a user who may create databases but is no superuser. */
async function launch(folder, settings) {
  const { uid, gid } = account();
  if (uid) chownSync(folder, uid, gid);
  await runIn(folder, 'initdb', '-D', 'data', '-U', 'postgres', '-E', 'UTF8', '--no-locale', '--no-sync');
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const lines = [`port = ${port}`, "listen_addresses = '127.0.0.1'", "unix_socket_directories = ''", ...settings];
  appendFileSync(join(folder, 'data/postgresql.conf'), lines.join('\n'));
  writeFileSync(join(folder, 'data/pg_hba.conf'), 'host all all 127.0.0.1/32 password\n');
  const setup = `CREATE USER muster CREATEDB PASSWORD '${DATABASE_PASSWORD}'\n`;
  const single = runIn(folder, 'postgres', '--single', '-D', 'data', '-c', 'password_encryption=md5', 'postgres');
  single.child.stdin.end(setup);
  await single;
  await start(folder);
  return `postgres://muster:${DATABASE_PASSWORD}@127.0.0.1:${port}/postgres`;
}

async function remove(folder) {
  if (existsSync(join(folder, 'data/postmaster.pid'))) await stop(folder, 'immediate');
  rmSync(folder, { recursive: true, force: true });
}

async function createDatabase(server) {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await query(server, `CREATE DATABASE ${name}`);
  return new URL(name, server).href;
}

const newFolder = () => mkdtempSync(join(tmpdir(), 'muster-postgres-'));

/** A server for this test alone, which really syncs its disk. The mode `immediate` is a crash. */
export async function startPostgres(context) {
  postgresProgram('initdb', context);
  const folder = newFolder();
  context.onTestFinished(() => remove(folder));
  return {
    url: await createDatabase(await launch(folder, [])),
    /** Its first line is the server's process id. */
    pidFile: join(folder, 'data/postmaster.pid'),
    start: () => start(folder),
    stop: (mode = 'fast') => stop(folder, mode),
    restart: (mode = 'fast') => stop(folder, mode).then(() => start(folder)),
  };
}

/** Vitest's global setup. It only names a folder: the first test that wants the shared server starts it there. */
export function setup() {
  const folder = newFolder();
  process.env.TEST_POSTGRES_FOLDER = folder;
  return () => remove(folder);
}

async function sharedServer(folder) {
  const outcome = join(folder, 'outcome');
  if (
    await mkdir(join(folder, 'claimed')).then(
      () => true,
      () => false,
    )
  ) {
    const settings = ['fsync = off', 'full_page_writes = off', 'autovacuum = off', 'max_connections = 300'];
    writeFileSync(`${outcome}.new`, await launch(folder, settings).catch(String));
    renameSync(`${outcome}.new`, outcome);
  }
  while (!existsSync(outcome)) await sleep(50);
  const text = readFileSync(outcome, 'utf8');
  if (!text.startsWith('postgres:')) throw new Error(text);
  return text;
}

/** The URL of an empty database, on a server that the whole run shares. Benchmarks get a server of their own. */
export async function freshDatabase(context) {
  const folder = process.env.TEST_POSTGRES_FOLDER;
  if (!folder) return (await startPostgres(context)).url;
  postgresProgram('initdb', context);
  return createDatabase(await sharedServer(folder));
}
