// How each agent is pointed at a local model server, and the call with which it reads a file.
import { fileURLToPath } from 'node:url';

const KEY = 'made-up-key';
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
/** `BENCH_MUSTER` names another build to measure. */
export const MUSTER = process.env.BENCH_MUSTER ?? path('../../dist/muster.js');
const installed = (file) => path(`../agents/node_modules/${file}`);

export const AGENTS = {
  claude: {
    provider: 'anthropic',
    model: 'claude-sonnet-5-5',
    call: (file) => ({ name: 'Read', args: { file_path: file } }),
    launch: ({ origin, model, task }) => ({
      command: [installed(`@anthropic-ai/claude-agent-sdk-linux-${process.arch}/claude`), '--model', model, '-p', task],
      env: { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    }),
  },
  codex: {
    provider: 'openai',
    model: 'gpt-5.5',
    call: (file) => ({ name: 'exec_command', args: { cmd: `cat ${file}` } }),
    launch: ({ origin, model, task }) => ({
      command: [process.execPath, installed('.bin/codex'), 'exec', '--skip-git-repo-check', '-m', model, task],
      env: { RECORDER_KEY: KEY },
      files: {
        '.codex/config.toml': `model_provider = "recorder"
[model_providers.recorder]
name = "recorder"
base_url = "${origin}/v1"
wire_api = "responses"
env_key = "RECORDER_KEY"`,
      },
    }),
  },
  gemini: {
    provider: 'gemini',
    model: 'gemini-3-pro-preview',
    call: (file) => ({ name: 'read_file', args: { file_path: file } }),
    launch: ({ origin, model, task }) => ({
      command: [process.execPath, installed('.bin/gemini'), '--skip-trust', '-m', model, '-p', task],
      env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: origin },
      files: { '.gemini/settings.json': JSON.stringify({ security: { auth: { selectedType: 'gemini-api-key' } } }) },
    }),
  },
  opencode: {
    provider: 'deepseek',
    model: 'deepseek-v4-pro',
    call: (file) => ({ name: 'read', args: { filePath: file } }),
    launch: ({ origin, provider, model, task, settings }) => ({
      command: [installed(`opencode-linux-${process.arch}/bin/opencode`), 'run', '-m', `${provider}/${model}`, task],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          provider: {
            [provider]: { options: { baseURL: `${origin}/v1`, apiKey: KEY }, models: { [model]: settings } },
          },
        }),
        OPENCODE_PURE: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        npm_config_offline: 'true',
      },
    }),
  },
};

/** Muster with the provider and model of another agent. */
export const musterLike = ({ provider, model }) => ({
  model,
  call: () => ({ name: 'read_file', args: { path: 'note.txt' } }),
  launch: ({ origin, task, settings }) => ({
    command: [process.execPath, MUSTER, 'run', task],
    files: {
      '.muster/models.json': JSON.stringify({
        default: 'it',
        models: { it: { provider, model, baseUrl: `${origin}/v1`, apiKey: KEY, ...settings } },
      }),
    },
  }),
});
