import { z } from 'zod';

export const SandboxStatus = z.discriminatedUnion('available', [
  z.object({ available: z.literal(true), kind: z.enum(['bubblewrap', 'seatbelt']) }),
  z.object({ available: z.literal(false), reason: z.string().describe('Why none works. Every command then asks.') }),
]);
export type SandboxStatus = z.infer<typeof SandboxStatus>;

export const ServerList = z.object({
  servers: z.array(
    z.object({
      port: z.number().describe('The one that commands know.'),
      hostPort: z.number().describe("The one on the host's loopback, where `url` leads."),
      url: z.string(),
    }),
  ),
});
export type ServerList = z.infer<typeof ServerList>;
