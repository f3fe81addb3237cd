import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { Connection } from '../../../shared/client/connection.ts';
import { prepare } from '../../support/muster.ts';
import { freshDatabase } from '../../support/postgres.ts';
import { watch } from '../../support/viewer.ts';

/** Servers on one database and one data folder, which `add` starts. It takes the options of `prepare`. */
export async function prepareServers(context, { url, env, ...options } = {}) {
  url ??= await freshDatabase(context);
  const place = await prepare({ ...options, env: { MUSTER_DATABASE_URL: url, MUSTER_LOG_LEVEL: 'debug', ...env } });
  const servers = [];

  async function add(...args) {
    const { child, output, ended } = place.launch(['serve', '--port', '0', ...args]);
    const failed = ended.then(({ stderr }) => Promise.reject(new Error(`muster serve ended: ${stderr}`)));
    const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), failed]);
    const link = new URL(line.replace('Muster is ready: ', ''));
    const token = decodeURIComponent(link.hash.replace('#token=', ''));
    const server = {
      child,
      output,
      token,
      url: link.origin,
      /** How many times a socket to it has closed. */
      drops: 0,
      logged: (words) =>
        output.stderr
          .split('\n')
          .slice(0, -1)
          .filter((entry) => entry.includes(words))
          .map((entry) => JSON.parse(entry)),
      kill(signal = 'SIGKILL') {
        child.kill(signal);
        return ended;
      },
      connect(more) {
        const onOnline = (online) => online || server.drops++;
        const connection = new Connection({ url: server.url, token, WebSocket, onOnline, ...more });
        onTestFinished(() => connection.close());
        return connection;
      },
      api: (path, init) =>
        fetch(`${server.url}/api${path}`, { ...init, headers: { authorization: `Bearer ${token}` } }),
      watch: (conversation, { after } = { after: 0 }) => watch(server.connect(), conversation, after),
      async create(fields = {}) {
        const connection = server.connect();
        return watch(connection, (await connection.request('create', fields)).conversation, 0);
      },
    };
    servers.push(server);
    return server;
  }

  /** The server that last took each conversation. */
  const holders = () =>
    new Map(
      servers
        .flatMap((server) => server.logged('holds a conversation').map((entry) => ({ ...entry, server })))
        .sort((a, b) => a.time.localeCompare(b.time))
        .map(({ conversation, server }) => [conversation, server]),
    );
  return { ...place, url, servers, add, holders };
}

/** A team that has been told `Go` and is held by `holder`, with its viewer on `other`. */
export async function startRemoteTeam(context, { create, ...options }) {
  const place = await prepareServers(context, options);
  const holder = await place.add();
  const { conversation } = await holder.create(create);
  const other = await place.add();
  const team = await other.watch(conversation);
  await team.send('Go');
  return { ...place, holder, other, team };
}
