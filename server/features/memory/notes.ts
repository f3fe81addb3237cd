// Reads and changes the files of notes. Each line is a note, and each conversation has a log of those that it wrote.
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { MEMORY_LIMITS } from '../../../shared/api/library/memory.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { isWithin, type Rewind, rewoundSpans } from '../../../shared/state/rewinds.ts';
import type { Host } from '../../app/feature.ts';
import { digestOf } from '../../library/roles/key-log.ts';
import { neighboursIn } from '../../platform/data/neighbours.ts';
import { writePrivately } from '../../platform/data/write-privately.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { readJson } from '../../workspace/files/json-file.ts';
import { namesIn } from '../../workspace/files/paths.ts';
import { readText } from '../../workspace/files/text/text-files.ts';
import { withoutCredentials } from './credentials.ts';

interface Write {
  epoch: number;
  /** Relative to the memory's folder, which may be moved. */
  file: string;
  line: string;
  isRewound?: boolean;
}

const withLine = (text: string, line: string): string => `${text}${text && !text.endsWith('\n') ? '\n' : ''}${line}\n`;

/** The different lines of a file, the oldest first. */
export const linesOf = (text: string): string[] =>
  [...new Set(text.split('\n').reverse())].reverse().filter((line) => line.trim());

export type Notes = ReturnType<typeof createNotes>;

export function createNotes(host: Host, root: string) {
  const logs = join(root, 'writes');
  const neighbours = neighboursIn(host.dataFolder);
  const alone = (change: () => void): Promise<void> => neighbours.alone('memory', change);
  const clean = (text: string): string => withoutCredentials(redact(text, host.secrets()));
  const writesOf = (conversation: string): Write[] => readJson(join(logs, conversation), []);
  const logWrites = (conversation: string, writes: Write[]): void =>
    writePrivately(join(logs, conversation), JSON.stringify(writes));

  /** Empty if there is no such file. */
  const read = (file: string): string => clean(readText(file, file)?.text ?? '').replace(/\r\n?/g, '\n');

  /** Takes a line out of its file, or puts it back. False if the user has changed or removed it, which then stands. */
  function toggle(write: Write): boolean {
    const file = join(root, write.file);
    const lines = read(file).split('\n');
    const at = lines.lastIndexOf(clean(write.line));
    if (write.isRewound) writePrivately(file, withLine(read(file), clean(write.line)));
    else if (at >= 0) writePrivately(file, lines.toSpliced(at, 1).join('\n'));
    else return false;
    return true;
  }

  return {
    read,

    /** A line that is there already is added again, so that it outlasts a rewind of whoever wrote the first. */
    add: (file: string, note: string, { conversation, epoch }: { conversation: string; epoch: number }) =>
      alone(() => {
        const line = clean(note);
        const text = withLine(read(file), line);
        if (text.length > MEMORY_LIMITS.file)
          throw new Refusal('too_large', 'This memory is full. Ask the user to shorten it in the studio.');
        // The log comes first, so that a crash leaves no note that a rewind would miss.
        logWrites(conversation, [...writesOf(conversation), { epoch, file: relative(root, file), line }]);
        writePrivately(file, text);
      }),

    replace: (file: string, text: string, version: string) =>
      alone(() => {
        if (digestOf(read(file)) !== version)
          throw new Refusal('conflict', 'This memory has changed since you began to edit it.');
        writePrivately(file, clean(text));
      }),

    /** Makes the files agree with a conversation's rewinds. No other line is touched. */
    follow: (conversation: string, rewinds: readonly Rewind[]) =>
      alone(() => {
        const spans = rewoundSpans(rewinds);
        let writes = writesOf(conversation);
        for (const write of writes.filter(({ epoch, isRewound = false }) => isRewound !== isWithin(spans, epoch))) {
          if (toggle(write)) write.isRewound = !write.isRewound;
          else writes = writes.filter((other) => other !== write);
          logWrites(conversation, writes);
        }
      }),

    /** The conversations that have written notes. */
    writers: (): string[] => namesIn(logs),

    /** Its notes stay, and nothing says any more where they came from. */
    forget: (conversation: string) => alone(() => rmSync(join(logs, conversation), { force: true })),
  };
}
