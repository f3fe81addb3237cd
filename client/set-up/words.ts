import type { SetUpItem } from '../../shared/api/library/set-up.ts';
import { SET_UP_NOUNS } from '../../shared/protocol/names.ts';

/** Those that need attention come first. */
export const STATES: [state: SetUpItem['state'], title: string][] = [
  ['broken', 'Broken'],
  ['needs-trust', 'Waiting for trust'],
  ['unsupported', 'Not supported'],
  ['in-effect', 'In effect'],
];

export const listKinds = (kinds: SetUpItem['kind'][]): string =>
  new Intl.ListFormat('en-GB').format([...new Set(kinds)].map((kind) => SET_UP_NOUNS[kind]));
