import type { Person } from '../../shared/protocol/people.ts';

export const PEOPLE = 'muster.people/';

/** Several people may open their links in one browser, so what it keeps for each has their name in its key. */
export const personKey = (person: Person, name: string): string =>
  `${PEOPLE}${encodeURIComponent(person.name.toLowerCase())}/${name}`;
