import { useEffect, useRef, useState } from 'react';
import type { Attachment } from '../../shared/api/files.ts';
import { INPUT_LIMITS } from '../../shared/protocol/limits.ts';
import { readApi } from '../session/api.ts';
import { attempt } from '../ui/failure.tsx';
import { folderName } from '../ui/format.ts';
import { useAction } from '../ui/use-action.ts';
import type { Draft } from './draft.ts';
import { keepFiles, keptFiles } from './kept-files.ts';

export type Attachments = ReturnType<typeof useAttachments>;

/**
 * The files of the draft at `place`. They stay in the browser until it is sent, so one that is removed leaves no trace.
 * A `draft` also has files that are already in the workspace: those picked with `@`, or sent with it before.
 */
export function useAttachments(place: string, draft?: Draft) {
  const [files, setFiles] = useState<File[]>([]);
  const latest = useRef(files);
  const { busy, error, run } = useAction();
  const paths = draft?.attached ?? [];

  function change(next: File[]): Promise<void> {
    const before = latest.current;
    latest.current = next;
    setFiles(next);
    return keepFiles(place, before, next);
  }
  useEffect(() => {
    attempt(keptFiles(place).then((kept) => (kept.length > 0 ? change([...kept, ...latest.current]) : undefined)));
  }, [place]);

  function requireRoom(count: number): void {
    if (paths.length + latest.current.length + count > INPUT_LIMITS.attachments)
      throw new Error(`A message can have at most ${INPUT_LIMITS.attachments} files.`);
  }

  async function addPath(path: string): Promise<void> {
    if (paths.includes(path)) return;
    requireRoom(1);
    draft?.change({ attached: [...paths, path] });
  }

  async function add(given: File[]): Promise<void> {
    const { attachmentBytes } = INPUT_LIMITS;
    requireRoom(given.length);
    await change([...latest.current, ...given.filter(({ size }) => size <= attachmentBytes)]);
    const huge = given.filter(({ size }) => size > attachmentBytes).map(({ name }) => name);
    if (huge.length > 0)
      throw new Error(`Larger than the limit of ${attachmentBytes / 2 ** 20} MB, so left out: ${huge.join(', ')}.`);
  }

  return {
    files,
    paths,
    busy,
    error,
    add: (given: File[]): void => run(() => add(given)),
    addPath: (path: string): void => run(() => addPath(path)),
    remove(gone: File[]): void {
      if (gone.length > 0) run(() => change(latest.current.filter((file) => !gone.includes(file))));
    },
    removePath: (gone: string): void => draft?.change({ attached: paths.filter((path) => path !== gone) }),
  };
}

/** Puts files in a conversation's workspace, and gives the fields of the `send` that carries them and the `paths`. */
export async function withFiles(
  conversation: string,
  text: string,
  files: File[],
  paths: string[] = [],
): Promise<{ text: string; attachments?: string[] }> {
  async function upload(file: File): Promise<string> {
    const query = new URLSearchParams({ name: file.name });
    return (await readApi<Attachment>(`conversations/${conversation}/attachments?${query}`, 'POST', file)).path;
  }
  const attachments = [...paths, ...(await Promise.all(files.map(upload)))];
  if (attachments.length === 0) return { text };
  // A message needs words, and the names are the least that can be said.
  return { text: /\S/.test(text) ? text : attachments.map(folderName).join(', '), attachments };
}

/** Files can go without words, once they are ready. */
export const canSend = (draft: Draft, { busy, files, paths }: Attachments): boolean =>
  !busy && (draft.sendable || (files.length + paths.length > 0 && !draft.sending));
