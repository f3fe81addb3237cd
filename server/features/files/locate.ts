// Where the path of a file tool leads: into the workspace, or into the /tmp that the conversation's commands have.
import { existsSync, mkdirSync } from 'node:fs';
import { normalize } from 'node:path';
import type { Host } from '../../app/feature.ts';
import type { Scope } from '../../team/tool.ts';
import { confine, isInside, type Place, realPath } from '../../workspace/files/paths.ts';
import { privateFoldersOf, privatePathOf } from '../../workspace/sandbox/places.ts';
import { createSandbox } from '../../workspace/sandbox/sandbox.ts';

async function temporaryPlace(path: string, scope: Scope, host: Host): Promise<Place | undefined> {
  const folders = privateFoldersOf(host.dataFolder, scope.conversation);
  // On macOS, commands know the folder by its real path, which is in TMPDIR.
  const own = isInside(folders.tmp, path) ? path : privatePathOf(path, folders);
  if (!own || !isInside(folders.tmp, own) || scope.permissions === 'unrestricted') return undefined;
  const holdsIt = (folder: string) => isInside(folder, path) || isInside(realPath(folder), realPath(path));
  if (own !== path && [scope.workspace, scope.project, host.dataFolder].some(holdsIt)) return undefined;
  if (!(await host.use(createSandbox).status()).available) return undefined;

  const entry = /^(\/var)?\/tmp\/[^/]+/.exec(path)?.[0];
  if (entry && existsSync(entry) && !existsSync(privatePathOf(entry, folders) ?? entry) && own !== path)
    throw new Error(`${entry} is the user's, outside the workspace. Your /tmp is separate, so use another name there.`);
  mkdirSync(folders.tmp, { recursive: true, mode: 0o700 });
  const file = realPath(own);
  if (!isInside(folders.tmp, file)) throw new Error(`${path} is a link. Use the path that it leads to.`);
  return { file, name: path };
}

export async function locate(path: string, scope: Scope, host: Host): Promise<Place> {
  const temporary = path.includes('\0') ? undefined : await temporaryPlace(normalize(path), scope, host);
  return temporary ?? confine(path, scope, host.dataFolder);
}
