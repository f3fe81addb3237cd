// The enabled skills of a workspace, and what agents are told of them: all of a few, or some of many.
import { headline } from '../../shared/text.ts';
import type { Collection, Shelved } from './collection.ts';
import { createSearch, type Search } from './search.ts';
import type { Skill } from './skill.ts';

/** These leave out the built-in skills, which are always listed. */
const FEW = 12;
const LISTED_OF_MANY = 6;

export interface Offer {
  find(name: string): Shelved | undefined;
  search: Search;
  news: string;
  isEmpty: boolean;
  /** Some can be found only by searching. */
  isPartial: boolean;
}

export const linesOf = (skills: readonly Skill[], length: number): string =>
  skills.map(({ name, description }) => `${name}: ${headline(description, length)}`).join('\n');

export function offerOf({ skills, find }: Collection, disabled: readonly string[]): Offer {
  const off = new Set(disabled.map(find));
  const enabled = skills.filter((skill) => !off.has(skill));
  const listed = enabled.filter(({ unlisted }) => !unlisted);
  const added = listed.filter(({ source }) => source !== 'builtIn');
  const isPartial = added.length > FEW;
  const builtIn = listed.filter(({ source }) => source === 'builtIn');
  const lines = isPartial
    ? `${linesOf([...added.slice(0, LISTED_OF_MANY), ...builtIn], 160)}\nfind_skills searches ${added.length - LISTED_OF_MANY} more.`
    : linesOf(listed, 300);
  return {
    find(name) {
      const skill = find(name);
      return off.has(skill) ? undefined : skill;
    },
    search: createSearch(listed),
    news: lines && `Skills to activate when they fit:\n${lines}`,
    isEmpty: enabled.length === 0,
    isPartial,
  };
}
