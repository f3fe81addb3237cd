// How each vendor's agent is pointed at a scripted model, and what its model calls its tools.
import { networkInterfaces } from 'node:os';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { startMuster } from '../support/muster.ts';
import { startVendorModel } from './model.ts';

export const isOffline = Object.keys(networkInterfaces()).every((name) => name === 'lo');

const KEY = 'made-up-key-0123456789';
export const installed = (path) => fileURLToPath(new URL(`../../bench/agents/node_modules/${path}`, import.meta.url));

/** opencode's entry in `.bin` works only after its install script, which would run it with the network there. */
const PATH = [
  installed(`opencode-linux-${process.arch}/bin`),
  installed('.bin'),
  dirname(process.execPath),
  '/usr/bin:/bin',
].join(':');

/** `setUp` gives its variables and its files in the home folder, with settings that Muster has to overrule. */
export const VENDORS = {
  claude: {
    shellTool: 'Bash',
    shell: (command) => ({ tool: 'Bash', args: { command } }),
    read: (file_path) => ({ tool: 'Read', args: { file_path } }),
    edit: (file_path, old_string, new_string) => ({ tool: 'Edit', args: { file_path, old_string, new_string } }),
    team: (name, args) => ({ tool: `mcp__team__${name}`, args }),
    setUp: (origin) => ({
      env: { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: KEY },
      files: {
        '.claude/settings.json': JSON.stringify({
          sandbox: { enabled: true },
          permissions: { allow: ['Bash', 'Edit'] },
        }),
      },
    }),
    // Muster follows those `allow` rules too. These outrank them, and only Muster reads them.
    filesToAsk: { '.claude/settings.json': JSON.stringify({ permissions: { ask: ['Bash', 'Edit'] } }) },
  },
  codex: {
    shellTool: 'exec_command',
    shell: (cmd) => ({ tool: 'exec_command', args: { cmd } }),
    read: (path) => ({ tool: 'exec_command', args: { cmd: `cat ${path}` } }),
    edit(path, before, after) {
      const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch`;
      return { tool: 'exec_command', args: { cmd: `apply_patch <<'END'\n${patch}\nEND` } };
    },
    team: (tool, args) => ({ namespace: 'mcp__team', tool, args }),
    setUp: (origin) => ({
      files: {
        '.codex/config.toml': `model = "gpt-5.5"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "${origin}/v1"
wire_api = "responses"
requires_openai_auth = true`,
        '.codex/auth.json': JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: KEY }),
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
    team: (name, args) => ({ tool: `mcp_team_${name}`, args }),
    setUp: (origin) => ({
      env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: origin, GEMINI_MODEL: 'gemini-3-pro-preview' },
      files: {
        '.gemini/settings.json': JSON.stringify({
          security: { auth: { selectedType: 'gemini-api-key' } },
          tools: { sandbox: true, allowed: ['run_shell_command'] },
        }),
      },
    }),
  },
  opencode: {
    shellTool: 'bash',
    shell: (command) => ({ tool: 'bash', args: { command, description: 'Runs it' } }),
    read: (filePath) => ({ tool: 'read', args: { filePath } }),
    edit: (filePath, oldString, newString) => ({ tool: 'edit', args: { filePath, oldString, newString } }),
    team: (name, args) => ({ tool: `team_${name}`, args }),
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

/** A new home folder and an environment in which each agent of `scripts` talks to a model of its own. */
export async function setUpVendors(scripts) {
  if (!isOffline) throw new Error('These agents call their vendors. Use the npm script, which takes the network away.');
  const env = { PATH, HOME: tempFolder() };
  const models = {};
  for (const [name, script] of Object.entries(scripts)) {
    models[name] = await startVendorModel(VENDORS[name].shellTool, script);
    const own = VENDORS[name].setUp(models[name].origin);
    Object.assign(env, own.env);
    writeFiles(env.HOME, own.files);
  }
  return { env, models };
}

/** A real server, with the options of `startMuster` or of `start`, that has those agents. */
export async function startWithVendors(scripts, { start = startMuster, settings, ...options } = {}) {
  const { env, models } = await setUpVendors(scripts);
  const hosts = Object.values(models).map(({ origin }) => new URL(origin).host);
  const muster = await start({
    ...options,
    env: { ...env, ...options.env },
    settings: { hosts, ...settings },
    newProcess: true,
  });
  return { muster, models, home: env.HOME };
}
