// The files of one kind, as seen from one workspace. The routes and the `propose` tool both work through this.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Checked, DefinitionFile, DefinitionList, Place } from '../../../shared/api/library/studio.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import { isInside, realPath, requireWorkspace } from '../../workspace/files/paths.ts';
import type { DefinitionKind } from '../definitions.ts';
import { yamlPackage } from '../loader/header.ts';
import { nameInPath } from '../loader/replaced.ts';
import type { ChangeHook } from './change-hooks.ts';
import { bytesLike, changedMeanwhile, copyCompanions, replaceText, textOf, versionOf } from './disk.ts';
import { placesOf } from './places.ts';

/** A valid change that has not been made yet. */
export interface Draft {
  file: string;
  before?: string;
  after: string;
  save(): Promise<DefinitionFile>;
}

export type Editor = ReturnType<typeof openEditor>;

/** The same file under another name. Its `id` is removed, so that the id is derived from the new name. */
const renamed = (text: string, name: string): string =>
  text.replace(/^(\s*---.*\n)([\s\S]*?\n)(?=\s*---)/, (_, opening: string, header: string) => {
    const rest = header.replace(/^["']?(id|name)["']? *:.*\n([ \t].*\n)*/gim, '');
    return opening + yamlPackage().stringify({ name }, { lineWidth: 0 }) + rest;
  });

export function openEditor(definitions: DefinitionKind, host: Host, workspace: string, onChange?: ChangeHook) {
  const approved = host.use(openApprovedContent);
  const places = placesOf(definitions, host.dataFolder, workspace);
  const items = () => definitions.list(workspace).items;
  const named = (name: string) => items().find((item) => sameName(item.name, name));
  const nameOf = (file: string): string | undefined => items().find((item) => item.file === file)?.name;
  const isRefused = (file: string): boolean => definitions.list(workspace).refused.some((one) => one.file === file);
  const missing = (file: string) => new Refusal('not_found', `There is no ${definitions.kind} at ${clip(file, 300)}.`);

  function check(text: string): Checked {
    try {
      return { ok: true, ...definitions.check(text, workspace) };
    } catch (error) {
      if (error instanceof Refusal) return { ok: false, fault: error.message };
      throw error;
    }
  }

  function source(file: string): string {
    // A refused link could lead to any file at all.
    const mayRead = places.of(file) || nameOf(file) || (isRefused(file) && realPath(file) === file);
    const text = mayRead ? textOf(file, approved.filesFor(file, workspace)) : undefined;
    if (text === undefined) throw missing(file);
    return text;
  }

  function read(file: string): DefinitionFile {
    const text = source(file);
    const checked = check(text);
    if (checked.ok) {
      checked.name ||= nameOf(file) ?? '';
      const winner = named(checked.name)?.file;
      if (winner !== file)
        checked.notices = [...checked.notices, `This file is not in effect${winner ? `: ${winner} shadows it` : ''}`];
    }
    return { file, place: places.of(file), text, version: versionOf(text), checked };
  }

  /** The editor shows approved content, so it must neither overwrite nor copy a change that nobody has seen. */
  function refuseWaiting(path: string): void {
    const real = realPath(path);
    const files = approved.waitingIn(workspace).map(({ folder, name }) => join(folder.root, name));
    const waiting = files.find((file) => isInside(real, file) || isInside(file, path));
    if (waiting)
      throw new Refusal('conflict', `A change to ${waiting} waits for approval. Approve or discard it first.`);
  }

  const bytesOf = (file: string) => unlessFails(() => approved.filesFor(file, workspace).read(file, Infinity));

  /** What the user saves needs no further approval, even while a command runs. A copy is written as its `original` is. */
  async function write(
    file: string,
    before: string | undefined,
    text: string,
    original?: string,
  ): Promise<DefinitionFile> {
    refuseWaiting(file);
    const [real, old] = [realPath(file), bytesOf(file)];
    const bytes = bytesLike(text, original ? bytesOf(original) : old);
    await replaceText(file, before, bytes);
    approved.wrote(real, old, bytes);
    return read(file);
  }

  function refuseDuplicateName(name: string, file: string): void {
    const other = named(name)?.file;
    if (other && other !== file && places.of(other) === places.of(file))
      throw new Refusal('conflict', `There is a ${definitions.kind} named ${name} already, in ${other}.`);
  }

  /** Changes or deletes a file that exists, with the hook called before and after. */
  async function change<Saved extends DefinitionFile | undefined>(
    file: string,
    make: () => Promise<Saved>,
  ): Promise<Saved> {
    const afterChange = await onChange?.(workspace, file);
    const saved = await make();
    await afterChange?.(saved);
    return saved;
  }

  /** `original` is the file that it is a copy of. */
  function draftNew(text: string, place: Place, original?: string, fileName?: string): Draft {
    const name = definitions.check(text, workspace).name || (original && nameOf(original)) || fileName || '';
    const file = places.fileFor(place, fileName ?? name);
    if (existsSync(file)) throw new Refusal('conflict', `${file} exists already. Edit that, or choose another name.`);
    refuseDuplicateName(name, file);
    async function save(): Promise<DefinitionFile> {
      if (place === 'workspace') requireWorkspace(workspace);
      if (original && places.ownFolder(original)) {
        refuseWaiting(dirname(original));
        await copyCompanions(original, file);
      }
      return write(file, undefined, text, original);
    }
    return { file, after: text, save };
  }

  function draftChange(file: string, text: string): Draft {
    const before = source(file);
    if (!places.of(file)) {
      // Only a workspace's own file can shadow one that another tool keeps there.
      const isLocal = isInside(workspace, file) && /^\/?\./.test(file.slice(workspace.length));
      // A faulty file has no name to go by, so its copy replaces it by having the same file name.
      const copy = draftNew(text, isLocal ? 'workspace' : 'user', file, isRefused(file) ? nameInPath(file) : undefined);
      return { ...copy, before, save: () => change(file, copy.save) };
    }
    refuseDuplicateName(definitions.check(text, workspace).name, file);
    return { file, before, after: text, save: () => change(file, () => write(file, before, text)) };
  }

  return {
    check,
    read,
    named,
    list(): DefinitionList {
      const { items, refused } = definitions.list(workspace);
      const placed = <Entry extends { file: string }>(entry: Entry) => ({ ...entry, place: places.of(entry.file) });
      return { items: items.map(placed), refused: refused.map(placed) };
    },
    create: (text: string, place: Place) => draftNew(text, place).save(),
    duplicate: (file: string, name: string, place: Place) => draftNew(renamed(source(file), name), place, file).save(),
    save(file: string, text: string, version: string): Promise<DefinitionFile> {
      if (versionOf(source(file)) !== version) throw changedMeanwhile(file);
      return draftChange(file, text).save();
    },
    /** A change to the file that has the name in `text`, or else a new file in the user's folder. */
    draft(text: string): Draft {
      const current = named(definitions.check(text, workspace).name);
      return current ? draftChange(current.file, text) : draftNew(text, 'user');
    },
    async remove(file: string): Promise<void> {
      if (!places.of(file) && nameOf(file))
        throw new Refusal('forbidden', `${file} is not in your folder or the workspace's .muster, so it stays.`);
      if (!places.of(file) || !existsSync(file)) throw missing(file);
      const folder = places.ownFolder(realPath(file));
      const isAlone = folder && !items().some((item) => item.file !== file && isInside(folder, item.file));
      const path = isAlone ? folder : realPath(file);
      await change(file, async () => {
        await rm(path, { recursive: true });
        approved.removed(path);
        return undefined;
      });
    },
  };
}
