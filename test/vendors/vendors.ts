// How each vendor's agent is pointed at a scripted model, and what its model calls its tools.
import { networkInterfaces } from 'node:os';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
  throw new Error('These agents call their vendors. Use the npm script, which takes the network away.');

export const KEY = 'made-up-key-0123456789';
const installed = (path) => fileURLToPath(new URL(`../../bench/agents/node_modules/${path}`, import.meta.url));

/** opencode's entry in `.bin` works only after its install script, which would run it with the network there. */
export const PATH = [
  installed(`opencode-linux-${process.arch}/bin`),
  installed('.bin'),
  dirname(process.execPath),
  '/usr/bin:/bin',
].join(':');

export const VENDORS = {
  claude: {
    shellTool: 'Bash',
    shell: (command) => ({ tool: 'Bash', args: { command } }),
    read: (file_path) => ({ tool: 'Read', args: { file_path } }),
    edit: (file_path, old_string, new_string) => ({ tool: 'Edit', args: { file_path, old_string, new_string } }),
    team: (name, args) => ({ tool: `mcp__muster__${name}`, args }),
    setUp: (origin) => ({ env: { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: KEY } }),
  },
  codex: {
    shellTool: 'exec_command',
    shell: (cmd) => ({ tool: 'exec_command', args: { cmd } }),
    read: (path) => ({ tool: 'exec_command', args: { cmd: `cat ${path}` } }),
    edit(path, before, after) {
      const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch`;
      return { tool: 'exec_command', args: { cmd: `apply_patch <<'END'\n${patch}\nEND` } };
    },
    team: (tool, args) => ({ namespace: 'mcp__muster', tool, args }),
    setUp: (origin) => ({
      env: { OPENAI_API_KEY: KEY },
      files: {
        '.codex/config.toml': `model = "scripted"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "${origin}/v1"
wire_api = "responses"
env_key = "OPENAI_API_KEY"`,
      },
    }),
  },
  gemini: {
    shellTool: 'run_shell_command',
    shell: (command) => ({ tool: 'run_shell_command', args: { command } }),
    read: (file_path) => ({ tool: 'read_file', args: { file_path } }),
    edit: (file_path, old_string, new_string) => ({
      tool: 'replace',
      args: { file_path, old_string, new_string, instruction: 'Change it.' },
    }),
    team: (name, args) => ({ tool: `mcp_muster_${name}`, args }),
    setUp: (origin) => ({
      env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: origin, GEMINI_MODEL: 'gemini-3-pro-preview' },
      files: { '.gemini/settings.json': JSON.stringify({ security: { auth: { selectedType: 'gemini-api-key' } } }) },
    }),
  },
  opencode: {
    shellTool: 'bash',
    shell: (command) => ({ tool: 'bash', args: { command, description: 'Runs it' } }),
    read: (filePath) => ({ tool: 'read', args: { filePath } }),
    edit: (filePath, oldString, newString) => ({ tool: 'edit', args: { filePath, oldString, newString } }),
    team: (name, args) => ({ tool: `muster_${name}`, args }),
    setUp: (origin) => ({
      files: {
        '.config/opencode/opencode.json': JSON.stringify({
          model: 'deepseek/deepseek-v4-pro',
          provider: { deepseek: { options: { baseURL: `${origin}/v1` } } },
        }),
        '.local/share/opencode/auth.json': JSON.stringify({ deepseek: { type: 'api', key: KEY } }),
      },
    }),
  },
};
