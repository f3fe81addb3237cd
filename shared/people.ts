import { z } from 'zod';

/** Whoever holds a token. */
export const Person = z.object({ name: z.string(), access: z.enum(['owner', 'operator', 'viewer']) });
export type Person = z.infer<typeof Person>;

/** The holder of the server's own token. */
export const OWNER: Person = { name: 'owner', access: 'owner' };
