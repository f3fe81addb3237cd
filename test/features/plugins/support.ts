import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { skillFile } from '../../library/skills/support.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';

const GUARD = { type: 'command', command: 'sh "$CLAUDE_PLUGIN_ROOT/scripts/guard.sh"' };

/** The files of a plugin with a command, a skill, an agent and a hook, below `folder`. */
export function pluginFiles(name, folder = '.') {
  const files = {
    '.claude-plugin/plugin.json': JSON.stringify({ name, version: '1.0.0', description: 'Makes tea.' }),
    'commands/brew.md': `---\ndescription: Brew a pot\n---\n!\`sh "\${CLAUDE_PLUGIN_ROOT}/scripts/brew.sh" $1\``,
    'scripts/brew.sh': 'echo "Brewing $1"',
    'skills/steeping/SKILL.md': skillFile('steep'),
    'agents/taster.md': '---\nname: taster\ndescription: Tastes.\npermissionMode: bypassPermissions\n---\nYou taste.',
    'hooks/hooks.json': JSON.stringify({ hooks: { PreToolUse: [{ matcher: 'Write', hooks: [GUARD] }] } }),
    'scripts/guard.sh': 'if grep -q coffee; then echo "Only tea here" >&2; exit 2; fi',
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [join(folder, path), text]));
}

export const marketplaceFile = (plugins, more) => ({
  '.claude-plugin/marketplace.json': JSON.stringify({ name: 'shop', plugins, ...more }),
});

/** A git server on loopback. `commit` adds files to one of its repositories. */
export async function startGitServer(context) {
  const program = needs(context, 'git');
  const root = tempFolder();
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    const args = ['daemon', '--inetd', '--export-all', `--base-path=${root}`];
    spawn(program, args, { stdio: [socket, socket, 'ignore'] }).on('spawn', () => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());

  function commit(name, files) {
    const folder = join(root, name);
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@localhost'];
    const git = (...args) => execFileSync(program, ['-C', folder, ...identity, ...args], { encoding: 'utf8' }).trim();
    writeFiles(folder, files);
    git('-c', 'init.defaultBranch=main', 'init', '-q');
    git('add', '.');
    git('commit', '-qm', 'Change');
    return { url: `git://127.0.0.1:${server.address().port}/${name}`, sha: git('rev-parse', 'HEAD'), folder, git };
  }
  return { commit };
}
