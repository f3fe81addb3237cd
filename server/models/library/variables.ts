import { z } from 'zod';
import { ApiKey, BaseUrl, type Provider } from '../../../shared/api/models.ts';
import { parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import { PRESETS } from './presets.ts';

const TOKENS = 'must be a whole number of tokens, such as 128000';
const SECONDS = 'must be a number of seconds above 0 and at most 86400';

const Variables = z.object({
  OPENAI_API_KEY: ApiKey.optional(),
  OPENAI_BASE_URL: BaseUrl.optional(),
  MUSTER_MODEL: z.string().optional(),
  MUSTER_CONTEXT_WINDOW: z.coerce.number(TOKENS).int(TOKENS).positive(TOKENS).optional(),
  MUSTER_AGENT_IDLE_TIMEOUT: z.coerce.number(SECONDS).positive(SECONDS).max(86_400, SECONDS).optional(),
  MUSTER_SILENCE_TIMEOUT: z.coerce.number(SECONDS).positive(SECONDS).max(86_400, SECONDS).optional(),
});

/** The variables about models. An empty one counts as unset. */
export class Environment {
  readonly settings: z.infer<typeof Variables>;

  constructor(private readonly env: NodeJS.ProcessEnv) {
    const entries = Object.keys(Variables.shape).map((name) => [name, this.get(name)]);
    this.settings = parseOrRefuse(Variables, Object.fromEntries(entries));
  }

  get(name: string): string | undefined {
    return (Object.hasOwn(this.env, name) && this.env[name]?.trim()) || undefined;
  }

  keysOf(provider: Provider): string[] {
    const { prefix, otherKeys = [] } = PRESETS[provider];
    return [`${prefix}_API_KEY`, ...otherKeys].flatMap((name) => this.get(name) ?? []);
  }

  /** The address that the variables give a provider, if they give one. */
  urlOf(provider: Provider): string | undefined {
    const resource = provider === 'azure' && this.get('AZURE_OPENAI_ENDPOINT');
    const fromResource = resource ? resource.replace(/\/*(\/openai\b.*)?$/, '/openai/v1') : undefined;
    return this.get(`${PRESETS[provider].prefix}_BASE_URL`) ?? fromResource;
  }

  /** The provider's address, which is the only one that its key variable is sent to. */
  baseUrlOf(provider: Provider): string | undefined {
    return this.urlOf(provider) ?? PRESETS[provider].baseUrl;
  }
}

/** The name in `${NAME}`. */
export const variableIn = (text = ''): string | undefined => /^\$\{(\w+)\}$/.exec(text)?.[1];
