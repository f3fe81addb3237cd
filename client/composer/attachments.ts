import { useEffect, useRef, useState } from 'react';
import type { Attachment } from '../../shared/api-files.ts';
import { INPUT_LIMITS } from '../../shared/limits.ts';
import { fetchFile, readApi } from '../session/api.ts';
import { attempt } from '../ui/failure.tsx';
import { folderName } from '../ui/format.ts';
import { useAction } from '../ui/use-action.ts';
import { keepFiles, keptFiles } from './kept-files.ts';
import { scaledDown } from './scale-image.ts';

export type Attachments = ReturnType<typeof useAttachments>;

/** The files of the draft at `place`. They stay in the browser until it is sent, so one that is removed leaves no trace. */
export function useAttachments(place: string) {
  const [files, setFiles] = useState<File[]>([]);
  const latest = useRef(files);
  const { busy, error, run } = useAction();

  function change(next: File[]): Promise<void> {
    const before = latest.current;
    latest.current = next;
    setFiles(next);
    return keepFiles(place, before, next);
  }
  useEffect(() => {
    attempt(keptFiles(place).then((kept) => (kept.length > 0 ? change([...kept, ...latest.current]) : undefined)));
  }, [place]);

  async function add(given: File[]): Promise<void> {
    const { attachments, attachmentBytes } = INPUT_LIMITS;
    if (files.length + given.length > attachments) throw new Error(`A message can have at most ${attachments} files.`);
    const ready = await Promise.all(given.map(scaledDown));
    await change([...latest.current, ...ready.filter(({ size }) => size <= attachmentBytes)]);
    const huge = ready.find(({ size }) => size > attachmentBytes);
    if (huge) throw new Error(`${huge.name} is larger than the limit of ${attachmentBytes / 2 ** 20} MB.`);
  }

  async function takeBack(conversation: string, paths: string[]): Promise<void> {
    const missing = paths.filter((path) => !files.some(({ name }) => name === folderName(path)));
    const fetchOne = async (path: string) => {
      const content = await fetchFile(conversation, path);
      return new File([content], folderName(path), { type: content.type });
    };
    await add(await Promise.all(missing.map(fetchOne)));
  }

  return {
    files,
    busy,
    error,
    add: (given: File[]): void => run(() => add(given)),
    /** Attaches again the files of a message that was sent. */
    takeBack: (conversation: string, paths: string[]): void => run(() => takeBack(conversation, paths)),
    remove(gone: File[]): void {
      if (gone.length > 0) run(() => change(latest.current.filter((file) => !gone.includes(file))));
    },
  };
}

/** Puts files in a conversation's workspace, and gives the fields of the `send` that carries them. */
export async function withFiles(
  conversation: string,
  text: string,
  files: File[],
): Promise<{ text: string; attachments?: string[] }> {
  if (files.length === 0) return { text };
  const upload = (file: File) =>
    readApi<Attachment>(
      `conversations/${conversation}/attachments?name=${encodeURIComponent(file.name)}`,
      'POST',
      file,
    );
  const attachments = (await Promise.all(files.map(upload))).map(({ path }) => path);
  // A message needs words, and the names are the least that can be said.
  return { text: /\S/.test(text) ? text : files.map(({ name }) => name).join(', '), attachments };
}
