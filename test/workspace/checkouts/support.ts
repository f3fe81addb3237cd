import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathsIn } from '../../../server/workspace/files/paths.ts';
import { assign, gate } from '../../support/model.ts';
import { COMMIT, startDoing } from '../checkpoints/support.ts';

export const isolated = assign('Work', { isolated: true });
export const INIT = `git init -qb main; ${COMMIT}`;
export const branchIn = (remark) => /on the branch (\S+), at/.exec(remark)[1];
export const resultOf = (team, from = 'Worker_1') => team.event('message.queued', { kind: 'result', from });

/** The copy of the project in each checkout that is in use. */
export const checkoutsIn = (muster) =>
  pathsIn(join(muster.environment.HOME, '.local/state/muster/checkouts'))
    .flatMap(pathsIn)
    .filter((folder) => /\/\d+$/.test(folder) && existsSync(join(folder, 'work')))
    .flatMap((folder) => pathsIn(join(folder, 'work')));

/** A reply that waits, and says when it has been asked for. */
export function held(text) {
  const [asked, until] = [gate(), gate()];
  const reply = () => {
    asked.open();
    return { text, until };
  };
  return { asked, reply, release: until.open };
}

/** A server on which each `isolate` has a new member make these calls, one to a round, in a new conversation. */
export async function startIsolating(options) {
  const [jobs, planned] = [{}, []];
  const script = { Worker_1: () => planned.shift() ?? 'Done.' };
  const started = await startDoing(jobs, { permissions: 'workspace', script, ...options });

  async function isolate(fields, calls, { check } = {}) {
    const team = await started.create(fields);
    jobs.it = assign('Work', { isolated: true, check });
    planned.push(...calls);
    await team.say('Please it');
    const finished = team.all('tool.finished', { agent: 'Worker_1' });
    const [result] = team.all('message.queued', { from: 'Worker_1' });
    return { team, result, remark: result.remarks?.at(-1), outputs: finished.map(({ output }) => output) };
  }
  return { ...started, jobs, isolate };
}
