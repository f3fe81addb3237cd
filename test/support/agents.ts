import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call } from './model.ts';
import { roleFile, startMuster } from './muster.ts';
import { needs } from './programs.ts';

export const STAND_IN = join(import.meta.dirname, 'stand-in-agent.mjs');

/** Calls of the stand-in's own tools. With `unasked: true` it asks for no permission. */
export const shell = (command, more) => call('shell', { command, ...more });
export const save = (path, content, more) => call('save', { path, content, ...more });

/** Puts the stand-in into the library of a data folder, with the scripted model as its own. */
export function addStandIn({ data, model }, { name = 'stand-in', env, operators } = {}) {
  const agent = { command: process.execPath, args: [STAND_IN], env: { MODEL_URL: model.url, ...env }, operators };
  writeFileSync(join(data, 'models.json'), JSON.stringify({ models: { [name]: { agent } } }));
}

/**
 * A server whose library has the stand-in agent as `stand-in`, which members of the `worker` role are. It follows the same
 * script as the built-in agents do. `name` and `agentEnv` are for its entry, and `header` for that role.
 */
export async function startWithStandIn(context, { name, agentEnv, header = '', roles, ...options }) {
  needs(context, 'bwrap', 'git');
  const muster = await startMuster({
    ...options,
    roles: { 'worker.md': roleFile('Worker', `model: stand-in\n${header}`), ...roles },
  });
  addStandIn(muster, { name, env: agentEnv });
  await muster.api('/models');
  return muster;
}
