import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Entry, LINK } from '../files/entries.ts';
import { GitError, runGit } from '../git/git.ts';

const LABELS = ['your checkout', 'before both', 'the project'] as const;
const MARKER = new RegExp(`^(<{7} ${LABELS[0]}|>{7} ${LABELS[2]})\\r?$`, 'gm');

type Side = Entry | null;

/** A conflict in text has a version with `markers`. One between binary files or links has none. */
export type Merged = { clean: Side } | { markers?: Entry };

export const countMarkers = (side: Side): number => side?.bytes.toString('latin1').match(MARKER)?.length ?? 0;

const hasSameBytes = (a: Side, b: Side): boolean =>
  a && b ? (a.mode === LINK) === (b.mode === LINK) && a.bytes.equals(b.bytes) : a === b;
const isText = (side: Side): boolean => !side || (side.mode !== LINK && !side.bytes.includes(0));
const isExecutable = (side: Side): boolean => Boolean(side && side.mode & 0o100);

/** The project's permissions, unless the member has changed whether the file can be run. */
function mergeModes(base: Side, member: Entry, project: Side): number {
  if (!project || member.mode === LINK || project.mode === LINK) return member.mode;
  if (isExecutable(base ?? project) === isExecutable(member)) return project.mode;
  return isExecutable(member) ? project.mode | ((project.mode & 0o444) >> 2) : project.mode & ~0o111;
}

/** Merges three ways. `scratch` is a folder of Muster's own. */
export async function mergeFile(scratch: string, base: Side, member: Side, project: Side): Promise<Merged> {
  if (hasSameBytes(project, base) || hasSameBytes(project, member))
    return { clean: member && { bytes: member.bytes, mode: mergeModes(base, member, project) } };
  if (member && hasSameBytes(member, base))
    return { clean: project && { bytes: project.bytes, mode: mergeModes(base, member, project) } };
  if (![base, member, project].every(isText)) return {};

  const mode = member ? mergeModes(base, member, project) : (project?.mode ?? 0o644);
  // One side has deleted what the other changed, so the whole file is in conflict.
  if (!member || !project) {
    const linesOf = (side: Side): string => side?.bytes.toString('latin1').replace(/(?<=[^\n])$/, '\n') ?? '';
    const text = `<<<<<<< ${LABELS[0]}\n${linesOf(member)}=======\n${linesOf(project)}>>>>>>> ${LABELS[2]}\n`;
    return { markers: { mode, bytes: Buffer.from(text, 'latin1') } };
  }

  const files = LABELS.map((label) => join(scratch, label));
  await Promise.all(files.map((file, index) => writeFile(file, [member, base, project][index]?.bytes ?? '')));
  try {
    const bytes = await runGit(['merge-file', '-p', ...LABELS.flatMap((label) => ['-L', label]), ...files]);
    return { clean: { mode, bytes } };
  } catch (error) {
    // Its exit code is the number of conflicts.
    const result = error instanceof GitError ? error.result : undefined;
    if (!result?.exitCode || result.exitCode > 127) throw error;
    return { markers: { mode, bytes: result.stdout } };
  } finally {
    await Promise.all(files.map((file) => rm(file)));
  }
}
