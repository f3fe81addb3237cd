import { you } from '../people/you.ts';

const PEOPLE = 'muster.people/';

/**
 * The key under which this browser keeps something of yours, such as a draft. Several people may open their links in
 * one browser, and each finds only their own.
 */
export const ownKey = (name: string, person = you()): string =>
  `${PEOPLE}${encodeURIComponent(person.name.toLowerCase())}/${name}`;

export const isSomeoneElses = (key: string): boolean => key.startsWith(PEOPLE) && !key.startsWith(ownKey(''));
