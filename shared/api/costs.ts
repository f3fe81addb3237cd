import { z } from 'zod';
import { CACHE_BREAKS, type CacheBreak } from '../costs/causes.ts';
import { count, Usage } from '../protocol/records.ts';
import { response } from './response.ts';

export const Costs = response(() => ({
  usage: Usage.describe('That of all the agents, and `withheld`.'),
  agents: z
    .array(
      z.object({
        agent: z.string(),
        rounds: count,
        usage: Usage,
        tasks: z.array(z.object({ task: z.string(), title: z.string(), rounds: count, usage: Usage })),
      }),
    )
    .describe('The dearest first, dismissed ones included.'),
  withheld: Usage.optional().describe('What was spent on rewound work that you do not see.'),
  breaks: z
    .array(
      z.object({
        cause: z.enum(Object.keys(CACHE_BREAKS) as CacheBreak[]),
        agent: z.string(),
        rounds: count,
        tokens: count.describe('Input that an unbroken cache would have held.'),
        seq: count.describe('The start of the latest such round.'),
      }),
    )
    .describe('What broke the cache, the most tokens first.'),
  refreshes: z
    .object({ count, usage: Usage })
    .describe("The requests that kept a waiting agent's cache. Each is part of that agent's usage."),
}));
export type Costs = z.infer<typeof Costs>;
