// The enabled skills of a workspace, and what agents are told of them: all of a few, or some of many.
import { headline } from '../../../shared/util/text.ts';
import { createSearch, type Search } from '../search.ts';
import type { Collection, LoadedSkill } from './collection.ts';
import type { Skill } from './skill.ts';

/** Up to this many skills are all listed. The built-in ones are not counted, and are always listed. */
const FEW = 12;
const LISTED_OF_MANY = 6;
/** These skills need the `propose` tool, which only a leader has. */
const NEED_PROPOSE = ['building-agents', 'creating-skills', 'authoring-workflows', 'configuring-mcp'];

export interface Offer {
  find(name: string): LoadedSkill | undefined;
  enabled: LoadedSkill[];
  search: Search<Skill>;
  news: { leader: string; member: string };
  isEmpty: boolean;
  /** Some can be found only by searching. */
  isPartial: boolean;
}

export const linesOf = (skills: readonly Skill[], length: number): string =>
  skills.map(({ name, description }) => `${name}: ${headline(description, length)}`).join('\n');

/** A skill that is `denied` is neither listed nor searched. It can still be found, since a person may start it. */
export function offerOf({ skills, find }: Collection, disabled: readonly string[], denied: readonly string[]): Offer {
  const off = new Set(disabled.map(find));
  const enabled = skills.filter((skill) => !off.has(skill));
  const listed = enabled.filter(({ name, unlisted }) => !unlisted && !denied.includes(name));
  const added = listed.filter(({ source }) => source !== 'builtIn');
  const isPartial = added.length > FEW;
  const builtIn = listed.filter(({ source }) => source === 'builtIn');
  const first = isPartial ? linesOf(added.slice(0, LISTED_OF_MANY), 160) : linesOf(added, 300);
  const more = isPartial ? `find_skills searches ${added.length - LISTED_OF_MANY} more.` : '';
  function newsWith(own: readonly Skill[]): string {
    const lines = [first, linesOf(own, 160), more].filter(Boolean).join('\n');
    return lines && `Skills to activate when they fit:\n${lines}`;
  }
  return {
    find(name) {
      const skill = find(name);
      return off.has(skill) ? undefined : skill;
    },
    enabled,
    search: createSearch(listed),
    news: { leader: newsWith(builtIn), member: newsWith(builtIn.filter(({ name }) => !NEED_PROPOSE.includes(name))) },
    isEmpty: enabled.length === 0,
    isPartial,
  };
}
