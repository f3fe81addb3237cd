import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { neighboursIn } from '../../../server/platform/data/neighbours.ts';
import { Recorder } from '../../../server/workspace/checkpoints/recorder.ts';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';

export const run = (command, more) => call('run_command', { command, ...more });
export const write = (path, content) => call('write_file', { path, content });
export const edit = (path, old_text, new_text) => call('edit_file', { path, old_text, new_text });

export const recorderFor = (tree) =>
  new Recorder(
    { directory: tempFolder(), tree },
    { overlapsSince: () => false, neighbours: neighboursIn(tempFolder()) },
  );

export const read = (folder, path) =>
  existsSync(join(folder, path)) ? readFileSync(join(folder, path), 'utf8') : null;

export const sh = (cwd, command) =>
  execFileSync('bash', ['--norc', '-ec', command], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' },
  });

export const COMMIT = 'git add -A && git -c user.name=U -c user.email=u@localhost commit -qm Commit';

/** Every file, link and folder, with its mode and bytes. Names and bytes are read as Latin-1, so nothing is lost. */
export function contents(folder, prefix = '') {
  const found = {};
  for (const name of readdirSync(Buffer.from(join(folder, prefix), 'latin1'), 'latin1')) {
    const path = join(prefix, name);
    const file = Buffer.from(join(folder, path), 'latin1');
    const stats = lstatSync(file);
    if (stats.isDirectory()) Object.assign(found, { [path]: 'folder' }, contents(folder, path));
    else if (stats.isSymbolicLink()) found[path] = `link to ${readlinkSync(file)}`;
    else found[path] = `${stats.mode.toString(8)} ${readFileSync(file, 'latin1')}`;
  }
  return found;
}

/** Adds to a viewer what these tests do with a conversation. */
export function driving(muster, team) {
  const seqOf = (matches) => team.frames.findLast(({ event }) => event && matches(event)).seq;
  const get = async (path) => (await muster.api(`/conversations/${team.conversation}/${path}`)).json();
  return Object.assign(team, {
    /** Resolves with the message's seq. */
    async begin(text) {
      const { message } = await team.send(text);
      await team.event('message.queued', { message });
      return seqOf((event) => event.type === 'message.queued' && event.message === message);
    },
    /** The same, once the team is idle again. */
    async say(text) {
      const seq = await team.begin(text);
      await team.until(() =>
        team.frames.some((frame) => frame.seq > seq && frame.event?.state === 'idle' && !frame.event.agent),
      );
      return seq;
    },
    /** The report, with the `seq` that undoes it. */
    async rewind(seq, overwrite) {
      const earlier = team.all('conversation.rewound').length;
      const { restored, kept, unrestorable } = await team.request('rewind', { seq, overwrite });
      await team.until(() => team.all('conversation.rewound').length > earlier);
      return { restored, kept, unrestorable, seq: seqOf(({ type }) => type === 'conversation.rewound') };
    },
    changes: (seq = 0) => get(`changes?seq=${seq}`),
    diff: (path) => get(`diff?path=${encodeURIComponent(path)}`),
  });
}

/**
 * A server whose leader, told `Please NAME`, makes the calls of `jobs[NAME]` in one round, and answers all else with `Done.`
 * By default nothing is sandboxed, so commands can reach the test's other folders.
 */
export async function startDoing(jobs, { script, permissions = 'unrestricted', ...options } = {}) {
  const leader = ({ last }) => jobs[/Please (\w+)/.exec(last)?.[1]] ?? 'Done.';
  const muster = await startMuster({ script: { leader, ...script }, ...options });
  const create = async (fields) => driving(muster, await muster.create({ permissions, ...fields }));
  return { muster, create, team: await create(), model: muster.model, workspace: muster.workspace };
}

/** A command that says it has begun, and ends when the file `go` appears in `signals`. */
export const waitIn = (signals) => `echo begun; until [ -e ${signals}/go ]; do sleep 0.05; done`;
export const isWaiting = (team) =>
  team.until(() => team.frames.some((frame) => frame.type === 'output' && frame.text.includes('begun')));
