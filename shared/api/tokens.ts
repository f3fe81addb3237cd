import { z } from 'zod';
import { Access, Person } from '../protocol/people.ts';
import { response } from './response.ts';

export const MAX_TOKENS = 1000;

export const NewToken = z.strictObject({
  name: z
    .string()
    .trim()
    .normalize()
    .max(60, 'is longer than the limit of 60 characters')
    .regex(
      /^[\p{L}\p{N}][\p{L}\p{M}\p{N} .'@_-]*$/u,
      "must be letters and digits, with any of . ' @ _ - or spaces after the first",
    )
    .describe("The person's name. Conversations belong to it."),
  access: Access,
  workspaces: z
    .array(z.string().min(1).max(4096))
    .max(100)
    .optional()
    .describe(
      'Absolute paths. An operator needs at least one, and nobody else has any. Their subfolders do not count.',
    ),
  inherit: z
    .boolean()
    .optional()
    .describe(
      'This is the person who had the name before. Without it, an operator is refused a name that has conversations.',
    ),
});
export type NewToken = z.infer<typeof NewToken>;

const TokenInfo = Person.extend({ createdAt: z.number(), createdBy: z.string() });
export type TokenInfo = z.infer<typeof TokenInfo>;

/** By name. The server's own token is not among them. */
export const TokenList = response(() => ({ tokens: z.array(TokenInfo) }));
export type TokenList = z.infer<typeof TokenList>;

export const IssuedToken = response(() => ({
  ...TokenInfo.shape,
  token: z.string().describe('It is shown only this once.'),
  link: z.string().describe('Opens the page with this token.'),
}));
export type IssuedToken = z.infer<typeof IssuedToken>;
