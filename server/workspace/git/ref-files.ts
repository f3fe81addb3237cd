import type { Path } from '../files/paths.ts';

export interface Ref {
  name: string;
  id: string;
  /** The ref that it stands for, if it is symbolic. */
  target?: string;
}

/** The files that give a new git directory these refs, each with its text. A symbolic ref cannot be packed. */
export function refFilesOf(refs: readonly Ref[]): [name: Path, text: string][] {
  const packed = refs.filter(({ target }) => !target).map(({ id, name }) => `${id} ${name}\n`);
  const symbolic = refs.filter(({ target }) => target);
  return [
    ['packed-refs', packed.join('')],
    ...symbolic.map(({ name, target }): [Path, string] => [name, `ref: ${target}\n`]),
  ];
}
