// Which paths of a guarded folder count, once the links among them have been followed.
import { dirname, isAbsolute, join } from 'node:path';
import { ContentKind } from '../../../shared/api/approved.ts';
import { parentsOf } from '../files/entries.ts';
import { isInside } from '../files/paths.ts';

const MAX_LINKS = 40;

/** By name, which is a path relative to the guarded folder. */
export interface Reach {
  /** These count with all that is below them. */
  tops: Map<string, ContentKind>;
  /** These lead to a top. They count by themselves, since a link could take their place. */
  ways: Map<string, ContentKind>;
}

/** Undefined for a path outside `root`. */
export const nameIn = (root: string, path: string): string | undefined =>
  isInside(root, path) ? path.slice(root.length).replace(/^\//, '') : undefined;

/** Undefined if the name is out of reach. */
export function kindOf({ tops, ways }: Reach, name: string): ContentKind | undefined {
  const kinds = [ways.get(name), ...['', ...parentsOf(name), name].map((top) => tops.get(top))];
  return ContentKind.options.find((kind) => kinds.includes(kind));
}

/** Where an absolute path leads, as the system would follow it. `linkAt` is asked about every step on the way. */
export function follow(path: string, linkAt: (step: string) => string | undefined): string {
  const rest = path.split('/');
  let real = '/';
  let links = 0;
  for (let part = rest.shift(); part !== undefined; part = rest.shift()) {
    if (part === '' || part === '.') continue;
    real = join(real, part);
    const target = part === '..' ? undefined : linkAt(real);
    if (target === undefined) continue;
    if (++links > MAX_LINKS)
      throw Object.assign(new Error(`The links to ${path} lead in a circle.`), { code: 'ELOOP' });
    real = isAbsolute(target) ? '/' : dirname(real);
    rest.unshift(...target.split('/'));
  }
  return real;
}
