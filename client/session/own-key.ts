import { you } from '../people/you.ts';
import { PEOPLE, personKey } from './person-key.ts';

/** The key under which this browser keeps something of yours, such as a draft. */
export const ownKey = (name: string): string => personKey(you(), name);

export const isSomeoneElses = (key: string): boolean => key.startsWith(PEOPLE) && !key.startsWith(ownKey(''));
