// `POST /api/conversations`
import { z } from 'zod';
import { CreateFields, MessageFields } from '../protocol/commands.ts';

/** It is strict, because a misspelt `permissions` or `budget` would run the job on other terms. */
export const StartFields = z.strictObject({ ...MessageFields, ...CreateFields });

export const StartQuery = z.object({
  wait: z.enum(['true', 'false']).optional().describe('Answer once the conversation is no longer `working`.'),
});

export const Started = z.object({
  conversation: z.string(),
  state: z.enum(['idle', 'needs_user', 'paused']).optional().describe('With `wait`.'),
  text: z.string().optional().describe('With `wait`: what the leader last said.'),
  reason: z.string().optional().describe('What it waits for, why it paused, or why its workflow or goal failed.'),
});
export type Started = z.infer<typeof Started>;
