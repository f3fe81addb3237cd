// Claude Code's own memory: its switch is obeyed, and its notes are named in the set-up report, since they are not read.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { type ClaudeSettings, openClaudeSettings } from '../../library/set-up/claude-settings.ts';
import { namesIn } from '../../workspace/files/paths.ts';

const NOT_READ = 'Muster keeps notes of its own. Copy what you need into Memory in the studio.';

/** The settings that decide `autoMemoryEnabled`. An untrusted workspace can only turn it off. */
export const switchOf = (host: Host, workspace: string): ClaudeSettings | undefined =>
  host
    .use(openClaudeSettings)(workspace)
    .findLast(
      ({ values: { autoMemoryEnabled }, trusted }) =>
        autoMemoryEnabled === false || (autoMemoryEnabled === true && trusted),
    );

function notesOf(workspace: string): string[] {
  const [user, project] = [join(homedir(), '.claude'), join(workspace, '.claude')];
  const ofRoles = [join(user, 'agent-memory'), join(project, 'agent-memory'), join(project, 'agent-memory-local')];
  const folders = [
    join(user, 'projects', workspace.replace(/[^a-z\d]/gi, '-'), 'memory'),
    ...ofRoles.flatMap((folder) => namesIn(folder).map((role) => join(folder, role))),
  ];
  return [...new Set(folders)].map((folder) => join(folder, 'MEMORY.md')).filter(existsSync);
}

const notRead = (name: string, file: string): SetUpItem => ({
  kind: 'memory',
  name,
  file,
  state: 'unsupported',
  cause: NOT_READ,
});

export const createClaudeMemory = (host: Host): Feature => ({
  setUp(workspace) {
    const moved = host
      .use(openClaudeSettings)(workspace)
      .filter(({ values }) => 'autoMemoryDirectory' in values);
    const items = [
      ...moved.map(({ file }) => notRead('autoMemoryDirectory', file)),
      ...notesOf(workspace).map((file) => notRead("Claude Code's notes", file)),
    ];
    const deciding = switchOf(host, workspace);
    if (!deciding) return items;
    const name = `autoMemoryEnabled: ${deciding.values.autoMemoryEnabled}`;
    return [{ kind: 'memory', name, file: deciding.file, state: 'in-effect' }, ...items];
  },
});
