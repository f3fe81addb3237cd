import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { roleFile } from '../../support/muster.ts';
import { git, startSandbox } from '../sandbox/support.ts';

export const role = (name, description = 'Works.') => roleFile(name).replace('Works.', description);
export const mcp = (name) => JSON.stringify({ mcpServers: { [name]: { command: 'true' } } });
export const script = (word) => `#!/bin/sh\necho ${word}\n`;

/** A shell command that writes these files. */
export const writing = (files) =>
  Object.entries(files)
    .map(([name, text]) => `mkdir -p "$(dirname '${name}')" && printf %s '${text}' > '${name}'`)
    .join(' && ');

/** A server with a sandbox, and the ways to see what it obeys and what waits. */
export async function startGuarded(context, options) {
  const sandbox = await startSandbox(context, options);
  const { muster, workspace, team } = sandbox;
  const get = async (route, folder = workspace) =>
    (await muster.api(`/${route}?${new URLSearchParams({ workspace: folder })}`)).json();
  const post = (route, body, method = 'POST') => muster.api(route, { method, body: JSON.stringify(body) });
  const changes = async (folder) => (await get('waiting', folder)).changes;

  return {
    ...sandbox,
    get,
    post,
    changes,
    waiting: async (folder) => (await changes(folder)).map(({ path }) => path).sort(),
    text: (name) => (existsSync(join(workspace, name)) ? readFileSync(join(workspace, name), 'utf8') : undefined),

    /** The descriptions of the workspace's own roles, by id. */
    async roles(folder = workspace) {
      const own = (await get('roles', folder)).roles.filter(({ file }) => file.startsWith(folder));
      return Object.fromEntries(own.map(({ id, description }) => [id, description]));
    },
    servers: async (folder) => (await get('mcp', folder)).servers.map(({ name }) => name),

    /** Approves or discards the changes at these paths, or else all. */
    async decide(verb, ...paths) {
      const chosen = (await changes()).filter(({ path }) => paths.length === 0 || paths.includes(path));
      const response = await post(`/waiting/${verb}`, { ids: chosen.map(({ id }) => id) });
      expect(await response.json()).toHaveProperty('changes');
    },

    /** Resolves once `command` has done its work, and leaves it running. */
    async inBackground(command) {
      const output = await sandbox.run(`${command} && touch started && sleep 600`, { background: true });
      await expect.poll(() => existsSync(join(workspace, 'started'))).toBe(true);
      return { output, stop: () => team.stop() };
    },

    /** The user commits these files. Those that begin with #! can be run. */
    commit(files, message = 'Change') {
      writeFiles(workspace, files);
      for (const [name, text] of Object.entries(files))
        if (text.startsWith('#!')) chmodSync(join(workspace, name), 0o755);
      git(workspace, 'add', '-A');
      git(workspace, 'commit', '-qm', message, '--no-verify');
    },
  };
}

function initRepository(folder) {
  git(folder, 'init', '-q', '-b', 'main');
  git(folder, 'config', 'user.name', 'Ann');
  git(folder, 'config', 'user.email', 'ann@example.test');
}

export const HUSKY = { '.husky/_/.gitignore': '*\n', '.husky/_/pre-commit': '#!/bin/sh\nsh .husky/pre-commit\n' };

/** The user's repository, with husky, on the branch `main`. */
export async function startProject(context) {
  const project = await startGuarded(context);
  const { workspace, commit } = project;
  initRepository(workspace);
  git(workspace, 'config', 'core.hooksPath', '.husky/_');
  commit({
    ...HUSKY,
    '.husky/pre-commit': script('main'),
    '.muster/roles/scout.md': role('Scout'),
    'code.txt': 'One\n',
  });
  return project;
}
