import { basename } from 'node:path';
import type { Shipping } from '../../../shared/api/changes.ts';
import { headline } from '../../../shared/util/text.ts';
import { workIn } from '../../workspace/checkouts/work.ts';
import { nameOf } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { aloneIn, type Job, readShipped } from './job.ts';
import { askGit, gitIn, remoteFor, type Standing, standingOf } from './repository.ts';

const SUBJECT_LENGTH = 72;

/** The first commit does the job that the title names. A later one follows up on it. */
function suggestMessage(job: Job, paths: string[]): string {
  if (job.state.title && !readShipped(job).committed)
    return headline(job.state.title, SUBJECT_LENGTH).replace(/\.$/, '');
  const names = paths.length > 3 ? `${paths.length} files` : paths.map((path) => basename(path)).join(', ');
  return headline(`Update ${names}`, SUBJECT_LENGTH);
}

async function describe(job: Job, { top, branch, commit, uncommitted }: Standing): Promise<Shipping['git']> {
  const ask = (...args: string[]) => askGit(job, job.state.workspace, ...args);
  const [remote, usersBranch] = await Promise.all([
    remoteFor(job, branch),
    ask('symbolic-ref', '-q', '--short', 'HEAD'),
  ]);
  // A checkout's own idea of the remote is as old as the checkout.
  const refs = remote
    ? await ask('for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', `refs/remotes/${remote}`)
    : '';
  const tips = new Map(refs.split('\n').flatMap((line) => (line ? [line.split(' ') as [string, string]] : [])));
  const revisions = [commit, ...[...tips.values()].map((id) => `^${id}`)].join('\n');
  const unpushed = commit
    ? await gitIn(job, top, ['rev-list', '--count', '--ignore-missing', '--stdin'], revisions)
    : 0;
  const paths = uncommitted.map(nameOf);
  const { pullRequest } = readShipped(job);
  return {
    branch,
    uncommitted: paths.map((path) => ({ path, sensitive: isSensitive(path) })),
    message: suggestMessage(job, paths),
    remote,
    unpushed: Number(unpushed),
    pushed: tips.get(`${remote}/${branch}`) === commit,
    base: usersBranch !== branch && tips.has(`${remote}/${usersBranch}`) ? usersBranch : undefined,
    pullRequest: pullRequest?.branch === branch ? pullRequest.url : undefined,
  };
}

export async function shippingOf(job: Job): Promise<Shipping> {
  const { checkout } = job;
  const [work, standing] = await Promise.all([checkout && aloneIn(job, () => workIn(checkout)), standingOf(job)]);
  return { unapplied: work?.changed.size, git: standing && (await describe(job, standing)) };
}
