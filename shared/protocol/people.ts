// People and their tokens. What each may do is in rights.ts.
import { z } from 'zod';

export const Access = z.enum(['owner', 'operator', 'viewer']);
export type Access = z.infer<typeof Access>;

/** Whoever holds a token. */
export const Person = z.object({
  name: z.string(),
  access: Access,
  workspaces: z.array(z.string()).optional().describe('For an operator: the real paths of the folders to work in.'),
});
export type Person = z.infer<typeof Person>;

/** The holder of the server's own token. */
export const OWNER: Person = { name: 'owner', access: 'owner' };
