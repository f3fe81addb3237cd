// One sample: starts Muster or Codex, lets it run the model's commands, and prints their times. It expects to have no
// network but loopback, and a new home folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { connect } from '../../dist/library/client.js';
import { startModel } from './model.mjs';

const task = JSON.parse(process.argv[2]);
const { workspace, commands, members } = task;
const { url, timings, failures } = await startModel(task);
const [home, key] = [homedir(), 'a-key-for-the-benchmark'];

function put(path, content) {
  mkdirSync(join(home, path, '..'), { recursive: true });
  writeFileSync(join(home, path), content);
}

/** A server with its defaults, and one viewer. */
async function muster() {
  put('roles/worker.md', '---\nid: worker\nname: Worker\ndescription: Works.\n---\nYou work.\n');
  const folders = ['--data', join(home, 'data'), '--roles', join(home, 'roles'), '--workspace', workspace];
  const env = {
    ...process.env,
    OPENAI_BASE_URL: url,
    OPENAI_API_KEY: key,
    MUSTER_MODEL: 'scripted',
    MUSTER_TOKEN: key,
  };
  const args = [join(import.meta.dirname, '../../dist/muster.js'), ...folders, 'serve', '--port', '0'];
  const server = spawn(process.execPath, [...(task.nodeOptions ?? []), ...args], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  process.on('exit', () => server.kill());
  const [line] = await once(createInterface(server.stdout), 'line');
  const origin = new URL(/http\S+/.exec(line)[0]).origin;
  const headers = { authorization: `Bearer ${key}` };
  const get = async (path) => (await fetch(`${origin}/api/${path}`, { headers })).json();
  // A server tries its sandbox as it starts, and is done long before anyone has typed a message.
  await get('sandbox');
  const connection = await connect({ url: origin, token: key });
  const { conversation } = await connection.request('create', { permissions: 'workspace' });
  await new Promise((resolve, reject) => {
    function onFrames(frames) {
      for (const { event } of frames) {
        if (event?.type === 'approval.requested') reject(new Error('A command needs approval. Is there no sandbox?'));
        if (event?.state === 'paused') reject(new Error(event.reason));
        if (event?.type === 'conversation.state' && event.state === 'idle' && timings.size > 0) resolve();
      }
    }
    const onLive = () => connection.request('send', { conversation, text: 'Go' }).catch(reject);
    connection.subscribe(conversation, { onFrames, onLive, onError: reject });
  });

  const { files } = await get(`conversations/${conversation}/changes`);
  if (files.length !== (members ?? 1)) failures.push(`The checkpoints hold ${JSON.stringify(files)}`);
  connection.close();
  server.kill();
  await once(server, 'exit');
}

/** In its own sandbox. It has no checkpoints. */
async function codex() {
  const provider = `[model_providers.bench]\nname = "bench"\nbase_url = "${url}"\nwire_api = "responses"\nenv_key = "KEY"`;
  put('.codex/config.toml', `model = "scripted"\nmodel_provider = "bench"\n${provider}\n`);
  const options = { cwd: workspace, env: { ...process.env, KEY: key }, stdio: ['ignore', 'ignore', 'pipe'] };
  const child = spawn(task.codex, ['exec', '--sandbox', 'workspace-write', 'Go'], options);
  const [errors, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  if (code !== 0) failures.push(errors);
}

await { muster, codex }[task.agent]();
if (failures.length > 0) throw new Error(failures[0]);
for (const agent of timings.keys())
  if (readFileSync(join(workspace, `out${agent}.txt`), 'utf8') !== `${commands}\n`)
    throw new Error('A write is missing.');
const lists = [...timings.values()];
console.log(JSON.stringify({ first: lists[0][0], later: lists.flatMap((list) => list.slice(1)) }));
process.exit();
