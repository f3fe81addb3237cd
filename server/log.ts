import { messageOf } from '../shared/text.ts';

export type LogFields = Record<string, string | number | boolean | undefined>;

/** What the server tells its operator. It goes to stderr, since stdout belongs to the command. */
export const log = {
  error(problem: unknown, _fields?: LogFields): void {
    console.error(messageOf(problem));
  },
};
