// The bodies and queries of the routes for memory.
import { z } from 'zod';
import { InWorkspace } from '../conversations.ts';
import { response } from '../response.ts';

/** In characters. */
export const MEMORY_LIMITS = { note: 1000, file: 200_000 };

export const MemoryScope = z.enum(['workspace', 'user', 'shared', 'role']);
export type MemoryScope = z.infer<typeof MemoryScope>;

export const MemoryFile = response(() => ({
  scope: MemoryScope,
  role: z.string().optional().describe("The role's id."),
  file: z.string().describe('Its path. It is created when something is first written to it.'),
  text: z.string(),
  version: z.string(),
  error: z.string().optional().describe('Why it cannot be read.'),
}));
export type MemoryFile = z.infer<typeof MemoryFile>;

export const MemoryQuery = InWorkspace.extend({ scope: MemoryScope, role: z.string().optional() });

export const MemoryEdit = z.object({
  text: z.string().max(MEMORY_LIMITS.file),
  version: z.string().describe('That of the text which was edited. If the file has changed since, the reply is 409.'),
});
