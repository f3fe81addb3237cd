import { basename } from 'node:path';
import type { Shipping } from '../../../shared/api/changes.ts';
import { headline } from '../../../shared/util/text.ts';
import { nameOf } from '../../workspace/files/paths.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { skippedHooks } from './hooks.ts';
import { type Job, readShipped } from './job.ts';
import { addressesOf, remoteFor, type Standing, standingOf, unappliedIn } from './repository.ts';
import { askGit, objectsOf, usersGit, withoutCredentials } from './users-git.ts';

const SUBJECT_LENGTH = 72;

/** The first commit does the job that the title names. A later one follows up on it. */
function suggestMessage(job: Job, paths: string[]): string {
  const [sentence = ''] = job.state.title.split(/(?<=\w{3})\. /);
  const subject = headline(sentence, SUBJECT_LENGTH).replace(/\.$/, '');
  // Half a sentence is no subject.
  if (subject && !subject.endsWith('…') && !readShipped(job).committed) return subject;
  const names = paths.length > 3 ? `${paths.length} files` : paths.map((path) => basename(path)).join(', ');
  return headline(`Update ${names}`, SUBJECT_LENGTH);
}

async function describe(job: Job, { branch, commit, uncommitted }: Standing): Promise<Shipping['git']> {
  const ask = (...args: string[]) => askGit(job, ...args);
  const [remote, usersBranch] = await Promise.all([
    remoteFor(job, branch),
    ask('symbolic-ref', '-q', '--short', 'HEAD'),
  ]);
  const refs = remote
    ? await ask('for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', `refs/remotes/${remote}`)
    : '';
  const tips = new Map(refs.split('\n').flatMap((line) => (line ? [line.split(' ') as [string, string]] : [])));
  const revisions = [commit, ...[...tips.values()].map((id) => `^${id}`)].join('\n');
  const unpushed = commit
    ? await usersGit(job, ['rev-list', '--count', '--ignore-missing', '--stdin'], {
        input: revisions,
        env: objectsOf(job),
      })
    : 0;
  const paths = uncommitted.map(nameOf);
  const { pullRequest } = readShipped(job);
  return {
    branch,
    uncommitted: paths.map((path) => ({ path, sensitive: isSensitive(path) })),
    message: suggestMessage(job, paths),
    remote,
    address: remote && withoutCredentials((await addressesOf(job, remote)).join(', ')),
    hooks: await skippedHooks(job.state.workspace),
    unpushed: Number(unpushed),
    pushed: tips.get(`${remote}/${branch}`) === commit,
    base: usersBranch !== branch && tips.has(`${remote}/${usersBranch}`) ? usersBranch : undefined,
    pullRequest: pullRequest?.branch === branch ? pullRequest.url : undefined,
  };
}

export async function shippingOf(job: Job): Promise<Shipping> {
  const unapplied = await unappliedIn(job);
  const standing = await standingOf(job, unapplied);
  return { unapplied: unapplied?.length, git: standing && (await describe(job, standing)) };
}
