// What is particular to each provider, as data.
import type { Provider, Quirks } from '../../../shared/api/models.ts';

export interface Preset {
  name: string;
  /** Absent where each account has its own. */
  baseUrl?: string;
  /** Its variables are this with `_API_KEY` and `_BASE_URL`. */
  prefix: string;
  /** Other usual names of the key's variable. */
  otherKeys?: string[];
  /** The hosts by which a base URL is known to be this provider's. */
  hosts?: RegExp;
  local?: boolean;
  /** The path, from the base URL, of a list of models that gives their context windows. */
  windowsAt?: string;
  /** Its name in the price list. */
  listedAs?: string;
  quirks?: Quirks;
  /** Further quirks of the models whose names match. Later ones count. */
  models?: [RegExp, Quirks][];
}

const without = (...names: string[]) => Object.fromEntries(names.map((name) => [name, null]));
const efforts = (thinking: string, fast: string): Quirks => ({
  thinking: { reasoning_effort: thinking },
  fast: { reasoning_effort: fast },
});
const TYPE_SWITCH: Quirks = { thinking: { thinking: { type: 'enabled' } }, fast: { thinking: { type: 'disabled' } } };
const TEMPLATE_SWITCH: Quirks = {
  thinking: { chat_template_kwargs: { enable_thinking: true, thinking: true } },
  fast: { chat_template_kwargs: { enable_thinking: false, thinking: false } },
};
const PENALTIES = ['frequency_penalty', 'presence_penalty'];
const CHAT_ONLY = without(...PENALTIES, 'seed', 'logit_bias');
const FIXED_SAMPLING = without('temperature', 'top_p', 'top_k');
const KIMI_SCHEMAS: Quirks = { schemas: 'typed' };
const GEMINI_SCHEMAS: Quirks = { schemas: 'typed', omitKeywords: ['additionalProperties'] };
/** With `reasoning_effort`, Gemini thinks but shows nothing. */
const geminiThinks = (amount: object): Quirks => ({
  thinking: { extra_body: { google: { thinking_config: { ...amount, include_thoughts: true } } } },
});

export const PLAIN: Required<Quirks> = {
  api: 'chat',
  extra: {},
  thinking: {},
  fast: {},
  rename: {},
  toolExtra: {},
  schemas: 'plain',
  omitKeywords: [],
  replay: 'always',
  requires: 'nothing',
  startsInThought: false,
  forcesTools: 'always',
  callIds: 'any',
  repliesAfterTools: false,
  cache: 'automatic',
  images: true,
  maxTools: Number.MAX_SAFE_INTEGER,
};

/** What each API needs, whoever serves it. */
export const API_QUIRKS: Record<Required<Quirks>['api'], Quirks> = {
  chat: { extra: { stream_options: { include_usage: true } } },
  responses: {
    extra: { store: false, include: ['reasoning.encrypted_content'] },
    rename: { ...CHAT_ONLY, stop: null, max_tokens: 'max_output_tokens' },
    // Strict, the default, would make every optional argument required.
    toolExtra: { strict: false },
  },
  messages: {
    extra: { max_tokens: 32_000, cache_control: { type: 'ephemeral' } },
    rename: { ...CHAT_ONLY, stop: 'stop_sequences' },
    callIds: 'plain',
  },
};

const OPENAI: Pick<Preset, 'quirks' | 'models'> = {
  quirks: { api: 'responses', cache: 'key', callIds: 'plain', maxTools: 128 },
  models: [
    [
      /^(?!gpt-[34]|chatgpt)(?!.*-chat)/,
      {
        rename: FIXED_SAMPLING,
        extra: { reasoning: { summary: 'auto' } },
        thinking: { reasoning: { effort: 'high', summary: 'auto' } },
        // The one low effort that every reasoning model takes.
        fast: { reasoning: { effort: 'low' } },
      },
    ],
    [/-pro\b/, { fast: {} }],
    [/^gpt-[34]|^chatgpt|-chat/, { api: 'chat', rename: { max_tokens: 'max_completion_tokens', top_k: null } }],
  ],
};

/** Claude up to 4.5 thinks on a budget, up to 4.6 takes a temperature, from 5 thinks unasked, and from 5.1 signs the history. */
const CLAUDE_TO_4_5 = /claude-3|-4(-[015])?(-\d{8})?$/;
const CLAUDE_FROM_4_5 = /claude-[a-z]+-(4[-.][5-9]|[5-9])/;
const CLAUDE_FROM_4_7 = /claude-[a-z]+-(4[-.][7-9]|[5-9])/;
const CLAUDE_FROM_5 = /claude-[a-z]+-[5-9]/;
const CLAUDE_FROM_5_1 = /claude-[a-z]+-(5[-.][1-9]\b|[6-9])|claude-.*-latest$/;
/** Unless it is asked for a summary, Claude sends nothing while it thinks. */
const SHOWN_THINKING = { thinking: { type: 'adaptive', display: 'summarized' } };

export const PRESETS: Record<Provider, Preset> = {
  openai: {
    name: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    prefix: 'OPENAI',
    hosts: /(^|\.)api\.openai\.com$/,
    listedAs: 'openai',
    ...OPENAI,
  },
  azure: {
    name: 'Azure OpenAI',
    prefix: 'AZURE_OPENAI',
    hosts: /\.(openai|services\.ai|cognitiveservices)\.azure\.com$/,
    listedAs: 'azure',
    ...OPENAI,
  },
  anthropic: {
    name: 'Anthropic',
    baseUrl: 'https://api.anthropic.com',
    prefix: 'ANTHROPIC',
    hosts: /^api\.anthropic\.com$/,
    listedAs: 'anthropic',
    windowsAt: '/models',
    quirks: {
      api: 'messages',
      // Otherwise a long argument, such as a file's text, comes in one piece after minutes of silence.
      toolExtra: { eager_input_streaming: true },
      thinking: SHOWN_THINKING,
      // Several of these models refuse to have thinking turned off.
      fast: { output_config: { effort: 'low' } },
      forcesTools: 'when-fast',
    },
    models: [
      [CLAUDE_TO_4_5, { thinking: { thinking: { type: 'enabled', budget_tokens: 16_000 } }, fast: {} }],
      // Thinking counts towards `max_tokens`.
      [CLAUDE_FROM_4_5, { extra: { max_tokens: 64_000 } }],
      [CLAUDE_FROM_4_7, { extra: { max_tokens: 128_000 }, rename: FIXED_SAMPLING }],
      [CLAUDE_FROM_5, { extra: SHOWN_THINKING, forcesTools: 'never' }],
      [CLAUDE_FROM_5_1, { replay: 'unchanged' }],
    ],
  },
  gemini: {
    name: 'Gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    prefix: 'GEMINI',
    otherKeys: ['GOOGLE_API_KEY'],
    hosts: /^generativelanguage\.googleapis\.com$/,
    listedAs: 'google',
    quirks: {
      ...geminiThinks({ thinking_level: 'high' }),
      fast: { reasoning_effort: 'low' },
      ...GEMINI_SCHEMAS,
      rename: without(...PENALTIES, 'seed', 'logit_bias', 'top_k', 'store', 'metadata'),
      requires: 'thought_signature',
    },
    models: [
      [/2\.5/, geminiThinks({ thinking_budget: 24_576 })],
      [/2\.5-flash/, { fast: { reasoning_effort: 'none' } }],
    ],
  },
  deepseek: {
    name: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com',
    prefix: 'DEEPSEEK',
    hosts: /^api\.deepseek\.com$/,
    listedAs: 'deepseek',
    quirks: { ...TYPE_SWITCH, requires: 'reasoning_content', forcesTools: 'when-fast', maxTools: 128 },
  },
  qwen: {
    name: 'Qwen',
    baseUrl: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    prefix: 'DASHSCOPE',
    hosts: /dashscope[\w-]*\.aliyuncs\.com$/,
    quirks: {
      thinking: { enable_thinking: true, preserve_thinking: true },
      fast: { enable_thinking: false },
      forcesTools: 'when-fast',
    },
  },
  kimi: {
    name: 'Kimi',
    baseUrl: 'https://api.moonshot.ai/v1',
    prefix: 'MOONSHOT',
    hosts: /^api\.moonshot\.(ai|cn)$/,
    listedAs: 'moonshotai',
    windowsAt: '/models',
    quirks: {
      ...TYPE_SWITCH,
      ...KIMI_SCHEMAS,
      rename: { ...FIXED_SAMPLING, ...without(...PENALTIES), max_tokens: 'max_completion_tokens' },
      requires: 'reasoning_content',
      forcesTools: 'when-fast',
      maxTools: 128,
    },
    models: [[/k[3-9]/, { ...efforts('high', 'low'), forcesTools: 'never' }]],
  },
  glm: {
    name: 'GLM',
    baseUrl: 'https://api.z.ai/api/paas/v4',
    prefix: 'ZAI',
    otherKeys: ['ZHIPUAI_API_KEY'],
    hosts: /^(api\.z\.ai|open\.bigmodel\.cn)$/,
    listedAs: 'zai',
    quirks: {
      ...TYPE_SWITCH,
      thinking: { thinking: { type: 'enabled', clear_thinking: false } },
      // Otherwise a call comes whole, and the provider cuts a connection that is idle for 30 s.
      extra: { tool_stream: true },
    },
  },
  openrouter: {
    name: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    prefix: 'OPENROUTER',
    hosts: /(^|\.)openrouter\.ai$/,
    listedAs: 'openrouter',
    windowsAt: '/models',
    quirks: {
      thinking: { reasoning: { effort: 'high' } },
      // Models that always reason refuse "none".
      fast: { reasoning: { effort: 'low' } },
    },
    models: [
      [/claude|qwen/, { cache: 'marks', forcesTools: 'never' }],
      [/claude|openai\//, { callIds: 'plain' }],
      [/gemini/, GEMINI_SCHEMAS],
      [/kimi/, KIMI_SCHEMAS],
      [/deepseek|kimi/, { requires: 'reasoning_content' }],
      [CLAUDE_FROM_5_1, { replay: 'unchanged' }],
    ],
  },
  groq: {
    name: 'Groq',
    baseUrl: 'https://api.groq.com/openai/v1',
    prefix: 'GROQ',
    hosts: /^api\.groq\.com$/,
    listedAs: 'groq',
    windowsAt: '/models',
    quirks: { replay: 'never', rename: without('logprobs', 'logit_bias', 'top_k'), maxTools: 128 },
    models: [
      [/gpt-oss/, efforts('high', 'low')],
      [/qwen/, { ...efforts('default', 'none'), extra: { reasoning_format: 'parsed' } }],
    ],
  },
  mistral: {
    name: 'Mistral',
    baseUrl: 'https://api.mistral.ai/v1',
    prefix: 'MISTRAL',
    hosts: /\.mistral\.ai$/,
    listedAs: 'mistral',
    windowsAt: '/models',
    quirks: {
      // It reports usage unasked, and refuses fields that it does not know.
      extra: { stream_options: null },
      rename: { ...without('logit_bias', 'top_k'), seed: 'random_seed' },
      callIds: 'nine',
      repliesAfterTools: true,
      maxTools: 128,
    },
    models: [[/^mistral-(small|medium)-(latest|2[6-9]|3[-.]5)/, { thinking: { reasoning_effort: 'high' } }]],
  },
  ollama: {
    name: 'Ollama',
    baseUrl: 'http://localhost:11434/v1',
    prefix: 'OLLAMA',
    hosts: /:11434$/,
    local: true,
    windowsAt: '/../api/ps',
    // A model that can think does so unasked, and one that cannot refuses to be asked.
    quirks: { fast: { reasoning_effort: 'none' } },
  },
  lmstudio: {
    name: 'LM Studio',
    baseUrl: 'http://localhost:1234/v1',
    prefix: 'LMSTUDIO',
    local: true,
    windowsAt: '/../api/v0/models',
  },
  vllm: {
    name: 'vLLM',
    baseUrl: 'http://localhost:8000/v1',
    prefix: 'VLLM',
    local: true,
    windowsAt: '/models',
    quirks: TEMPLATE_SWITCH,
  },
  llamacpp: {
    name: 'llama.cpp',
    baseUrl: 'http://127.0.0.1:8080/v1',
    prefix: 'LLAMA',
    local: true,
    windowsAt: '/models',
    quirks: TEMPLATE_SWITCH,
  },
};
