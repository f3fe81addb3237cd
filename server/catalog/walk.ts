// Finds the role files under some folders.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { RoleList } from '../../shared/api.ts';
import { causeOf, type Stamp, stampOf } from './files.ts';

const MAX_PATHS = 20_000;
const README = /^readme([._][a-z]{2}([-_][a-z]+)?)?\.md$/i;

export type Refusal = RoleList['refused'][number];

export interface RoleFile {
  file: string;
  /** Present for Flocks' `agent.yaml`, whose prompt is a file of its own. */
  promptFile?: string;
}

export interface Walk {
  found: (RoleFile | Refusal)[];
  /** Every path that the result depends on, stamped before it was read. */
  stamps: Map<string, Stamp>;
}

const isRoleName = (name: string): boolean => /^[^.].*\.md$/is.test(name) && !README.test(name);

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function walk(roots: readonly string[], dotFolders: boolean): Walk {
  const found: Walk['found'] = [];
  const stamps: Walk['stamps'] = new Map();
  const realPaths = new Set<string>();
  let pathsLeft = 0;

  function stamp(path: string): string {
    if (!stamps.has(path)) stamps.set(path, stampOf(path));
    return path;
  }

  /** Links may lead to one place twice, or in a circle. */
  function once(path: string, visit: () => void): void {
    try {
      const real = realpathSync.native(path);
      if (realPaths.has(real)) return;
      realPaths.add(real);
      visit();
    } catch (error) {
      found.push({ file: path, reason: causeOf(error) });
    }
  }

  function enter(folder: string): void {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const holds = (name: string) => entries.some((entry) => entry.name === name);
    // Everything beside these two belongs to that role or skill.
    if (holds('agent.yaml')) {
      found.push({ file: stamp(join(folder, 'agent.yaml')), promptFile: stamp(join(folder, 'prompt.md')) });
      return;
    }
    if (holds('SKILL.md')) return;

    for (const entry of entries) {
      const { name } = entry;
      if (name === '.git' || name === 'node_modules' || (name.startsWith('.') && !dotFolders)) continue;
      if (--pathsLeft < 0) return;
      if (entry.isFile() && !isRoleName(name)) continue;
      const path = stamp(join(folder, name));
      if (isFolder(path)) once(path, () => enter(path));
      else if (isRoleName(name)) once(path, () => found.push({ file: path }));
    }
  }

  for (const root of roots.map((folder) => resolve(folder))) {
    if (stamps.get(stamp(root)) === 'missing') continue;
    pathsLeft = MAX_PATHS;
    once(root, () => enter(root));
    if (pathsLeft < 0) found.push({ file: root, reason: `only its first ${MAX_PATHS} files and folders were read` });
  }
  return { found, stamps };
}
