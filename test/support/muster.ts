import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { Connection } from '../../shared/client/connection.ts';
import { canReuseProcess, inNewProcess, inReusedProcess } from './command.ts';
import { tempFolder } from './folders.ts';
import { startModel } from './model.ts';
import { watch } from './viewer.ts';

export { MUSTER } from './command.ts';
export const TOKEN = 'test-token-0123456789';
export const API_KEY = 'sk-test-key-9876543210';

export const roleFile = (name, header = '') =>
  `---\nid: ${name.toLowerCase()}\nname: ${name}\ndescription: Works.\n${header}\n---\nYou work.\n`;

/**
 * Folders and a scripted model for the built `muster` command. `roles` are files beside the `worker` role, whose
 * members are `Worker_1` and so on. Without `script`, no model is configured. `newProcess` keeps the server out of
 * a process that has served other tests.
 */
export async function prepare({ script, files, roles, settings, env, record, newProcess } = {}) {
  const model = script && (await startModel(script, { record }));
  const data = tempFolder(settings && { 'settings.json': JSON.stringify(settings) });
  const workspace = tempFolder(files);
  const roleFolder = tempFolder({ 'worker.md': roleFile('Worker'), ...roles });
  const modelEnv = model && { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: API_KEY, MUSTER_MODEL: 'scripted' };
  const { PATH, TEST_DATABASE_URL: MUSTER_DATABASE_URL } = process.env;
  const environment = { PATH, HOME: tempFolder(), MUSTER_TOKEN: TOKEN, MUSTER_DATABASE_URL, ...modelEnv, ...env };
  const folders = ['--data', data, '--workspace', workspace, '--roles', roleFolder];

  /** Starts the command. `ended` gives its exit code and output. `wrapper` is a command line to run it through. */
  function launch(args, wrapper) {
    const reuse = args[0] === 'serve' && !wrapper && !newProcess && canReuseProcess(environment);
    return (reuse ? inReusedProcess : inNewProcess)([...folders, ...args], environment, wrapper);
  }
  return { model, data, workspace, roleFolder, environment, folders, launch };
}

/** A real server process. It takes the options of `prepare`, and `args` for `muster serve`. */
export async function startMuster({ args = [], wrapper, ...options } = {}) {
  const place = await prepare(options);
  const muster = {
    ...place,

    /** Starts the server, again on the same port after `kill`. */
    async start(through) {
      muster.process = place.launch(['serve', '--port', muster.url ? new URL(muster.url).port : '0', ...args], through);
      const failed = muster.process.ended.then(({ stderr }) =>
        Promise.reject(new Error(`muster serve ended: ${stderr}`)),
      );
      const [line] = await Promise.race([once(createInterface(muster.process.child.stdout), 'line'), failed]);
      muster.link = line.replace('Muster is ready: ', '');
      muster.url = new URL(muster.link).origin;
    },

    kill(signal = 'SIGKILL') {
      muster.process.child.kill(signal);
      return muster.process.ended;
    },

    async restart(signal) {
      await muster.kill(signal);
      await muster.start();
    },

    connect(more) {
      const connection = new Connection({ url: muster.url, token: TOKEN, WebSocket, ...more });
      onTestFinished(() => connection.close());
      return connection;
    },

    api: (path, init) => fetch(`${muster.url}/api${path}`, { ...init, headers: { authorization: `Bearer ${TOKEN}` } }),

    /** Another viewer of a conversation, on a socket of its own. With `after: undefined` it starts from a snapshot. */
    watch: (conversation, { after } = { after: 0 }) => watch(muster.connect(), conversation, after),

    /** Creates a conversation and watches it from the start. */
    async create(fields = {}) {
      const connection = muster.connect();
      const { conversation } = await connection.request('create', fields);
      return watch(connection, conversation, 0);
    },
  };
  await muster.start(wrapper);
  return muster;
}

/** A server, and a conversation whose leader has been told `Go`. `create` holds the fields of that command. */
export async function startTeam({ create, ...options }) {
  const muster = await startMuster(options);
  const team = await muster.create(create);
  await team.send('Go');
  return { muster, team, model: muster.model };
}
