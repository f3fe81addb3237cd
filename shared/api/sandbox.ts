import { z } from 'zod';

export const Obstacle = z.object({
  reason: z.string().describe('Why none works. Every command then asks.'),
  remedy: z.string().describe('What gives one on this system.'),
  commands: z.array(z.string()).describe('What to type for that, line by line.'),
});
export type Obstacle = z.infer<typeof Obstacle>;

/** In plain text, for a person who has no page. */
export const describeObstacle = ({ reason, remedy, commands }: Obstacle): string =>
  [reason, remedy, ...commands.map((command) => `  ${command}`)].join('\n');

export const NEEDS_WSL_2: Obstacle = {
  reason: 'Muster does not run on Windows itself, which has neither bash nor a sandbox for its commands.',
  remedy:
    'Install WSL 2, in PowerShell. Then install Node, bubblewrap and Muster in its Linux, and start Muster there.',
  commands: ['wsl --install'],
};

export const SandboxStatus = z.discriminatedUnion('available', [
  z.object({ available: z.literal(true), kind: z.enum(['bubblewrap', 'seatbelt']) }),
  z.object({ available: z.literal(false), ...Obstacle.shape }),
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
