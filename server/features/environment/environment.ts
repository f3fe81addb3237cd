// What an agent that runs commands would otherwise spend its first round on: the system, and the state of git.
import { machine, type } from 'node:os';
import { clip } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { gitStatus } from './git-status.ts';

const MAX_FILES = 20;
const MAX_LINE_LENGTH = 200;

async function describeGit(workspace: string): Promise<string> {
  const status = await gitStatus(workspace);
  if (!status) return '';
  const { branch, commit, changes } = status;
  const head = branch ? `branch ${branch}${commit ? '' : ', no commits'}` : `detached at ${commit.slice(0, 12)}`;
  const opening = `Git when you began: ${clip(head, MAX_LINE_LENGTH)}`;
  if (!changes) return `${opening}.`;
  if (changes.length === 0) return `${opening}, clean.`;
  const more = changes.length > MAX_FILES ? [`… and ${changes.length - MAX_FILES} more`] : [];
  const lines = changes.slice(0, MAX_FILES).map((line) => clip(line, MAX_LINE_LENGTH));
  return [`${opening}, with uncommitted changes:`, ...lines, ...more].join('\n');
}

export const createEnvironment = (host: Host): Feature => ({
  async equip({ setup, told, workspace, checkout }) {
    // It is said once, and not in the system prompt, so that neither it nor a later change spoils a provider's cache.
    if (setup.reviews || !setup.tools.includes('run_command') || told?.includes('system')) return {};
    const system = `System: ${type() === 'Darwin' ? 'macOS' : type()} ${machine()}.`;
    // A checkout describes itself.
    const git = checkout ? '' : await describeGit(workspace).catch(() => '');
    return { news: { system, git: redact(git, host.secrets()) } };
  },
});
