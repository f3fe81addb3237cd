import { you } from '../people/you.ts';

/**
 * The key under which this browser keeps something of yours, such as a draft. Several people may open their links in
 * one browser, and each finds only their own.
 */
export const ownKey = (name: string): string => `muster.people/${encodeURIComponent(you().name.toLowerCase())}/${name}`;
