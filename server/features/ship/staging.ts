// Stores the team's files as git would. A filter may run any of the project's code, so only that of Git LFS is used.
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { nameSome, type Path, toPath } from '../../workspace/files/paths.ts';
import type { Entry } from '../../workspace/git/settings.ts';
import type { Job } from './job.ts';
import { objectsOf, usersGit, usersRepository, usersSettings } from './users-git.ts';

const LFS_COMMAND = 'git-lfs filter-process';

/** Gives a function that puts these files, as they are then, in an index. Refuses if one of them needs a filter. */
export async function stagingOf(job: Job, paths: Path[]): Promise<(index: string) => Promise<unknown>> {
  const top = job.checkout?.tree ?? usersRepository(job).top;
  const place = ['-C', job.recorder.repository.tree, `--work-tree=${top}`];
  const input = paths.map((path) => `${path}\0`).join('');
  const configured = await usersSettings(job, '^(filter\\..+\\.(clean|process)|lfs\\.extension\\..+)$');
  const filters = new Set(configured.flatMap(([key]) => /^filter\.(.+)\.\w+$/s.exec(key)?.[1] ?? []));
  // An extension is one more program that Git LFS runs.
  const isLfsPlain = !configured.some(([key]) => key.startsWith('lfs.'));
  const isAllowed = (filter: string): boolean => filter === 'lfs' && isLfsPlain;

  const attributes = await usersGit(job, [...place, 'check-attr', '-z', '--stdin', 'filter'], { input });
  const refused = [...attributes.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].flatMap(([, name = '', filter = '']) =>
    filters.has(filter) && !isAllowed(filter) ? [{ name, filter }] : [],
  );
  if (refused[0])
    throw new Refusal(
      'conflict',
      `Git's filter ${refused[0].filter} could run the team's code outside the sandbox, so leave these out and commit them with git yourself: ${nameSome(refused.map(({ name }) => toPath(name)))}.`,
    );

  // Git also filters files that it merely checks for changes.
  const settings = [...filters].flatMap((filter): Entry[] => [
    [`filter.${filter}.clean`, ''],
    [`filter.${filter}.process`, isAllowed(filter) ? LFS_COMMAND : ''],
    [`filter.${filter}.required`, String(isAllowed(filter))],
  ]);
  // The other half of a split index would stay in the user's git directory, where a checkout does not look.
  if (job.checkout) settings.push(['core.splitIndex', 'false']);
  const update = [...place, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  return (index) => usersGit(job, update, { input, settings, env: { ...objectsOf(job), GIT_INDEX_FILE: index } });
}
