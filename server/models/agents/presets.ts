// What Muster knows of each vendor's agent.
import { OPENCODE_LOGIN, OPENCODE_SETTINGS, objectToUnchosen } from './opencode-model.ts';

export interface Preset {
  /** What people call it. */
  title: string;
  command: string;
  /** Its package on npm. */
  package?: string;
  /** The oldest Node that runs it, where Muster runs on an older one. */
  node?: number;
  /** The command with which a person logs it in. */
  logIn?: string;
  args?: string[];
  env?: Record<string, string>;
  /** Variables that it gets from Muster's environment, although a command would not. The host of any URL in them is allowed. */
  variables?: string[];
  /** Its vendor's hosts, which it reaches in every permission mode. */
  hosts?: string[];
  /** Files below the home folder that hold its login. It may write them, to renew a token. */
  login?: string[];
  /** For a login that it cannot renew as a single mounted file: the arguments of a run that does only that. */
  renewal?: { login: string; args: string[]; host: string };
  /** Files and folders below the home folder that it may only read, such as its settings. */
  settings?: string[];
  /** The file below the home folder with the user's own instructions for it. */
  instructions?: string;
  /** Its settings in the project, if it cannot be told to ignore them. They can name a program to run beside its login. */
  projectSettings?: string;
  /** Settings that it takes only from a file, by their paths in its private home folder. */
  files?: Record<string, string>;
  /** The mode of its own in which it asks before it changes anything. */
  mode?: string;
  /** Why it must get no prompt, if a session opens with a model that the user cannot have meant. */
  objectTo?(model: string, env: Record<string, string>): string | undefined;
  /** It drops a cancelled prompt from its history, with all that it did for it. */
  forgetsCancelled?: boolean;
  /** The `_meta` of `session/new` and `session/load`. */
  meta?: Record<string, unknown>;
  /** What takes away its own tools that edit files. */
  withoutEdits?: Pick<Preset, 'env' | 'files' | 'meta'>;
}

// Each runs without a sandbox of its own, which could not start inside Muster's. Its own web tools and its account's
// connectors are off, since they run at the vendor, where no permission mode reaches.

const claudeWith = (edits: string[]): Preset['meta'] => ({
  claudeCode: {
    options: {
      tools: ['Bash', 'Read', ...edits, 'Glob', 'Grep', 'Skill', 'TaskCreate', 'TaskUpdate'],
      // A teammate could write a hook in the project's settings.
      settingSources: ['user'],
      // `ask` outranks what the user's own settings allow.
      settings: { sandbox: { enabled: false }, permissions: { ask: ['Bash', ...edits] } },
    },
  },
});

const claude: Preset = {
  title: 'Claude',
  command: 'claude-agent-acp',
  package: '@agentclientprotocol/claude-agent-acp',
  node: 22,
  logIn: 'claude-agent-acp --cli auth login',
  env: {
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // These would outlast the turn.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    ENABLE_CLAUDEAI_MCP_SERVERS: 'false',
    // Otherwise it has to search for the team's tools.
    ENABLE_TOOL_SEARCH: 'false',
    CLAUDE_CODE_THINKING_DISPLAY: 'summarized',
  },
  variables: [
    'ANTHROPIC_API_KEY',
    'ANTHROPIC_AUTH_TOKEN',
    'ANTHROPIC_BASE_URL',
    'ANTHROPIC_MODEL',
    'CLAUDE_CODE_OAUTH_TOKEN',
  ],
  hosts: ['api.anthropic.com', 'platform.claude.com'],
  login: ['.claude/.credentials.json'],
  settings: ['.claude/settings.json', '.claude/skills'],
  instructions: '.claude/CLAUDE.md',
  mode: 'default',
  meta: claudeWith(['Edit', 'Write', 'NotebookEdit']),
  withoutEdits: { meta: claudeWith([]) },
};

const codex: Preset = {
  title: 'Codex',
  command: 'codex-acp',
  package: '@agentclientprotocol/codex-acp',
  logIn: 'codex-acp cli login',
  env: {
    // Its only mode without a sandbox. It never asks in it.
    INITIAL_AGENT_MODE: 'agent-full-access',
    CODEX_CONFIG: JSON.stringify({ web_search: 'disabled', features: { apps: false, plugins: false, goals: false } }),
    // It saves a renewed login by a rename, which fails on a mounted file. The old token would be spent by then.
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: 'none',
  },
  hosts: ['chatgpt.com', 'api.openai.com'],
  renewal: { login: '.codex/auth.json', args: ['cli', 'debug', 'models'], host: 'auth.openai.com' },
  settings: ['.codex/auth.json', '.codex/config.toml'],
  instructions: '.codex/AGENTS.md',
  projectSettings: '.codex/config.toml',
};

/** A tool that is denied outright takes the team's tool of the same name with it. With a pattern, both are still offered. */
const geminiDenyOwn = (tool: string): string => `[[rule]]
toolName = "${tool}"
argsPattern = "."
decision = "deny"
priority = 999
`;

const geminiRule = (decision: string, ...tools: string[]): string => `[[rule]]
toolName = ${JSON.stringify(tools)}
decision = "${decision}"
priority = 999
`;

const geminiPolicy = (...edits: string[]): Preset['files'] => ({
  '.gemini/policies/muster.toml': [
    geminiRule('deny', 'google_web_search', 'enter_plan_mode'),
    geminiDenyOwn('web_fetch'),
    geminiRule('ask_user', 'run_shell_command'),
    ...edits,
  ].join('\n'),
});

const gemini: Preset = {
  title: 'Gemini',
  command: 'gemini',
  args: ['--acp'],
  package: '@google/gemini-cli',
  logIn: 'gemini',
  env: {
    GEMINI_SANDBOX: 'false',
    // It connects to no MCP server in a folder that it does not trust.
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    // One process, not two.
    GEMINI_CLI_NO_RELAUNCH: 'true',
    // A terminal would wrap the output of its commands.
    GEMINI_PTY_INFO: 'child_process',
    NO_BROWSER: 'true',
  },
  variables: ['GEMINI_API_KEY', 'GEMINI_MODEL', 'GOOGLE_GEMINI_BASE_URL', 'GOOGLE_CLOUD_PROJECT'],
  hosts: ['generativelanguage', 'cloudcode-pa', 'oauth2', 'play'].map((name) => `${name}.googleapis.com`),
  login: ['.gemini/oauth_creds.json', '.gemini/gemini-credentials.json'],
  settings: ['.gemini/settings.json', '.gemini/google_accounts.json'],
  instructions: '.gemini/GEMINI.md',
  projectSettings: '.gemini/settings.json',
  files: geminiPolicy(geminiRule('ask_user', 'replace', 'write_file')),
  withoutEdits: { files: geminiPolicy(geminiRule('deny', 'replace'), geminiDenyOwn('write_file')) },
  mode: 'default',
  forgetsCancelled: true,
};

const opencodePermission = (edit: 'ask' | 'deny'): string =>
  JSON.stringify({ edit, bash: 'ask', webfetch: 'deny', websearch: 'deny' });

const opencode: Preset = {
  title: 'opencode',
  command: 'opencode',
  args: ['acp'],
  package: 'opencode-ai',
  logIn: 'opencode auth login',
  env: {
    OPENCODE_PERMISSION: opencodePermission('ask'),
    // A teammate could write a plugin there.
    OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  },
  withoutEdits: { env: { OPENCODE_PERMISSION: opencodePermission('deny') } },
  variables: ['OPENCODE_API_KEY', 'OPENCODE_CONFIG_CONTENT'],
  // It works with many providers. These are its own, and those that people most often log it in to.
  hosts: [
    'opencode.ai',
    'models.opencode.ai',
    'api.anthropic.com',
    'api.openai.com',
    'auth.openai.com',
    'chatgpt.com',
    'api.githubcopilot.com',
    'generativelanguage.googleapis.com',
    'openrouter.ai',
    'api.deepseek.com',
  ],
  objectTo: objectToUnchosen,
  login: [OPENCODE_LOGIN],
  settings: OPENCODE_SETTINGS,
  instructions: '.config/opencode/AGENTS.md',
  files: {
    '.config/opencode/config.json': JSON.stringify({ snapshot: false, experimental: { continue_loop_on_deny: true } }),
    // Unless it finds these, it installs its package for plugins in each new home, and the user is asked about a host for that.
    '.config/opencode/node_modules/.keep': '',
    '.config/opencode/package-lock.json': JSON.stringify({
      packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
    }),
  },
};

/** By their names in the model library. */
export const AGENT_PRESETS: Record<string, Preset> = {
  'agent/claude': claude,
  'agent/codex': codex,
  'agent/gemini': gemini,
  'agent/opencode': opencode,
};
