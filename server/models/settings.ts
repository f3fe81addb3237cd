import { z } from 'zod';
import { ModelConnection } from '../../shared/api.ts';
import { parseOrRefuse } from '../../shared/refusal.ts';

const baseUrl = z.url({ protocol: /^https?$/, error: 'must be a URL that begins with http:// or https://' });
/** A key travels in a header. */
const apiKey = z
  .string()
  .trim()
  .regex(/^[ -~]*$/, 'holds a character that no API key has; copy it again');

export const Connection = ModelConnection.extend({ baseUrl, apiKey: apiKey.optional() });

const TOKENS = 'must be a whole number of tokens, such as 128000';
const SECONDS = 'must be a number of seconds above 0 and at most 86400';

const Variables = z.object({
  OPENAI_API_KEY: apiKey.optional(),
  OPENAI_BASE_URL: baseUrl.default('https://api.openai.com/v1'),
  MUSTER_MODEL: z.string().optional(),
  MUSTER_CONTEXT_WINDOW: z.coerce.number(TOKENS).int(TOKENS).positive(TOKENS).default(128_000),
  MUSTER_SILENCE_TIMEOUT: z.coerce.number(SECONDS).positive(SECONDS).max(86_400, SECONDS).default(180),
});

/** The variables about models. An empty one counts as unset. */
export function readVariables(env: NodeJS.ProcessEnv): z.infer<typeof Variables> {
  const entries = Object.keys(Variables.shape).map((name) => [name, env[name]?.trim() || undefined]);
  return parseOrRefuse(Variables, Object.fromEntries(entries));
}
