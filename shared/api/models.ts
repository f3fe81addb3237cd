// The model library: the shapes of models.json, and the bodies of its routes. No response holds a key.
import { z } from 'zod';
import { Usage } from '../protocol/records.ts';
import { response } from './response.ts';
import { Hosts } from './settings.ts';

export const PROVIDERS = [
  'openai',
  'azure',
  'anthropic',
  'gemini',
  'deepseek',
  'qwen',
  'kimi',
  'glm',
  'openrouter',
  'groq',
  'mistral',
  'ollama',
  'lmstudio',
  'vllm',
  'llamacpp',
] as const;
export type Provider = (typeof PROVIDERS)[number];

/** Fields of a request's body. Null takes one out. */
const Fields = z.record(z.string(), z.unknown());

/** How an API departs from plain Chat Completions. A provider's preset sets these, and a model may override each. */
export const Quirks = z
  .strictObject({
    api: z.enum(['chat', 'responses', 'messages']),
    extra: Fields.describe('Sent with every request, as `thinking` and `fast` are with those of each `thinking_mode`.'),
    thinking: Fields,
    fast: Fields,
    rename: z
      .record(z.string(), z.string().nullable())
      .describe("What a role's request fields are called here. Null leaves one out."),
    toolExtra: Fields.describe("Sent in each tool's definition."),
    schemas: z
      .enum(['plain', 'typed'])
      .describe("`typed`: in a tool's schema, every value has a `type`, and an `enum` holds only words."),
    omitKeywords: z.array(z.string()).describe("Left out of every tool's schema."),
    replay: z
      .enum(['always', 'unchanged', 'never'])
      .describe(
        'Reasoning goes back in the form that it came in: `always`, `never`, or only while all before it is `unchanged`.',
      ),
    requires: z
      .enum(['nothing', 'reasoning_content', 'thought_signature'])
      .describe('What every earlier reply must hold, even one that another model wrote.'),
    startsInThought: z.boolean().describe('The chat template opens `<think>`, so replies hold only the closing tag.'),
    forcesTools: z.enum(['always', 'when-fast', 'never']).describe('When `tool_choice` may force a call.'),
    callIds: z
      .enum(['any', 'plain', 'nine'])
      .describe('The ids of calls that it takes back: any, up to 40 of `A-Za-z0-9_-`, or nine letters and digits.'),
    repliesAfterTools: z.boolean().describe("A user's message may not follow a tool's result."),
    cache: z
      .enum(['automatic', 'key', 'marks'])
      .describe(
        'What Chat Completions and Responses need for caching: nothing, `prompt_cache_key` or `cache_control`.',
      ),
    images: z
      .boolean()
      .describe('False: it gets a note in place of each image, without being offered the image first.'),
    maxTools: z.int().positive(),
  })
  .partial();
export type Quirks = z.infer<typeof Quirks>;

const price = z.number().nonnegative();
/** Dollars for a million tokens. Reads from the cache and writes to it cost as much as `input` unless stated. */
export const Prices = z.object({ input: price, output: price, cached: price.optional(), written: price.optional() });
export type Prices = z.infer<typeof Prices>;

export const BaseUrl = z.url({ protocol: /^https?$/, error: 'must be a URL that begins with http:// or https://' });
/** Only characters that an HTTP header can hold. */
export const ApiKey = z
  .string()
  .trim()
  .regex(/^[ -~]*$/, 'holds a character that no API key has; copy it again');
const Name = z.string().trim().min(1).max(200);

/** Where models are served: a `provider`, a `baseUrl`, or both. */
export const Connection = z.object({
  provider: z.enum(PROVIDERS).optional(),
  baseUrl: BaseUrl.optional(),
  /** A key or `${VARIABLE}`. Without one, the provider's usual variable serves at the provider's own address. */
  apiKey: ApiKey.optional(),
});
export type Connection = z.infer<typeof Connection>;

export const ModelEntry = Connection.extend({
  model: Name.describe("The provider's name for it."),
  contextWindow: z.int().positive().optional(),
  prices: Prices.optional(),
  quirks: Quirks.optional(),
});
export type ModelEntry = z.infer<typeof ModelEntry>;

/** An agent that speaks the Agent Client Protocol on its standard input and output. */
export const AgentEntry = z.object({
  agent: z.strictObject({
    command: z.string().trim().min(1),
    args: z.array(z.string()).optional(),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/), z.string())
      .optional()
      .describe('Each value is text, or names a variable as `apiKey` can.'),
    hosts: z
      .array(z.string())
      .optional()
      .describe("Those that it needs, such as its model's. Any URL in `env` counts too."),
    read: z.array(z.string()).optional().describe('Files and folders that it needs to read, besides its own package.'),
    operators: z.boolean().optional().describe('Operators may give it work, although they can then read its login.'),
  }),
  prices: Prices.optional(),
});
export type AgentEntry = z.infer<typeof AgentEntry>;

/** Each value is the name of an entry, an alias, or `provider/model`. */
export const ModelChoices = z.object({
  default: Name.optional(),
  memberDefault: Name.optional().describe('For members and reviewers. Unset: `default`.'),
  aliases: z.record(Name, Name).default({}),
  fallbacks: z
    .record(Name, z.array(Name))
    .default({})
    .describe('By model, those that stand in for it during an outage, in order.'),
});
export type ModelChoices = z.infer<typeof ModelChoices>;

const ModelInfo = response(() => ({
  name: z.string(),
  source: z
    .enum(['file', 'environment', 'preset'])
    .describe(
      '`file`: an entry. `environment`: MUSTER_MODEL. `preset`: a `provider/model` that one of the choices names.',
    ),
  entry: ModelEntry.describe(
    'As written, to fill a form. `apiKey` is there only when it names a variable. The other fields are what is in effect.',
  ),
  provider: z.enum(PROVIDERS).nullable(),
  baseUrl: z.string(),
  api: Quirks.shape.api.unwrap(),
  hasKey: z.boolean(),
  hidden: z
    .object({ origin: z.string(), key: z.boolean() })
    .optional()
    .describe('A `key`, or a password or query in the base URL, is saved for `origin` and left out of `entry`.'),
  contextWindow: z.number(),
  windowKnown: z.boolean().describe('False if `contextWindow` is only assumed.'),
  prices: Prices.nullable(),
  learned: z
    .array(z.string())
    .optional()
    .describe('What Muster does differently since the provider refused a request, such as "leaves out store".'),
  problem: z.string().optional().describe('Why it cannot be called as it is, such as an unset variable.'),
  downUntil: z.number().optional().describe('It is failing, so its fallbacks stand in until this time.'),
}));
export type ModelInfo = z.infer<typeof ModelInfo>;

const AgentInfo = response(() => ({
  name: z.string(),
  title: z.string().describe('What people call it.'),
  source: z.enum(['file', 'preset']),
  command: z.string(),
  installed: z.boolean(),
  install: z.string().optional().describe('The command that installs it.'),
  problem: z.string().optional().describe('Why it cannot be started although it is installed.'),
}));
export type AgentInfo = z.infer<typeof AgentInfo>;

export const LibraryView = response(() => ({
  ...ModelChoices.shape,
  models: z.array(ModelInfo),
  agents: z.array(AgentInfo).describe('Outside agents, which are chosen by name as models are.'),
  defaultFromEnvironment: z.boolean().describe('MUSTER_MODEL sets `default`, which cannot be changed here.'),
  problem: z
    .string()
    .optional()
    .describe('Why models.json cannot be used as it is now. Its last good content is in effect.'),
}));
export type LibraryView = z.infer<typeof LibraryView>;

export const ProviderInfo = response(() => ({
  id: z.enum(PROVIDERS),
  name: z.string(),
  baseUrl: z.string().nullable().describe('Null where each account has its own, as on Azure.'),
  keyVariable: z.string(),
  hasKey: z.boolean().describe('That variable is set, so no key need be typed.'),
  local: z.boolean().describe("It runs on the user's own machine or network, and may need no key."),
}));
export type ProviderInfo = z.infer<typeof ProviderInfo>;

const keepKey = z.boolean().optional().describe('Use the key saved under `name` although the host is another.');

export const EntryQuery = z.object({ name: z.string() });
/** Here and below, an absent `apiKey` means the key saved under `name`, as long as the host is the same. "" means none. */
export const SaveEntry = z.object({ name: Name, entry: ModelEntry, keepKey });
export type SaveEntry = z.infer<typeof SaveEntry>;

export const SaveAgent = z.object({ name: Name, agent: AgentEntry.shape.agent.extend({ hosts: Hosts.optional() }) });

export const SaveChoices = z
  .strictObject({
    default: Name.nullable(),
    memberDefault: Name.nullable(),
    aliases: ModelChoices.shape.aliases.unwrap(),
    fallbacks: ModelChoices.shape.fallbacks.unwrap(),
  })
  .partial();
export type SaveChoices = z.infer<typeof SaveChoices>;

export const ListOffered = z.object({ name: Name.optional(), entry: Connection, keepKey });
export type ListOffered = z.infer<typeof ListOffered>;
export const OfferedModels = z.lazy(() =>
  z.discriminatedUnion('ok', [
    z.object({ ok: z.literal(true), models: z.array(z.string()) }),
    z.object({ ok: z.literal(false), message: z.string() }),
  ]),
);
export type OfferedModels = z.infer<typeof OfferedModels>;

export const TestModel = z.object({ name: Name.optional(), entry: ModelEntry.optional(), keepKey });
export type TestModel = z.infer<typeof TestModel>;

const TestStep = response(() => ({
  name: z.string(),
  status: z.enum(['ok', 'warning', 'failed']).describe('With a `warning`, a team can still work.'),
  message: z.string(),
}));
export type TestStep = z.infer<typeof TestStep>;

export const ModelTest = response(() => ({
  ok: z.boolean().describe('No step failed.'),
  message: z.string().describe('That of the first step that failed, if any did.'),
  steps: z.array(TestStep),
  quirks: Quirks.optional().describe("The entry's quirks, with those that mended a step. Absent if none did."),
  usage: Usage,
}));
export type ModelTest = z.infer<typeof ModelTest>;
