// The whole output of calls, kept in the data folder so that an agent can read what was cut.
import { closeSync, existsSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../platform/system-errors.ts';
import type { CallScope } from '../../team/tool.ts';

export const OUTPUT_PREFIX = 'output:';

const asFileName = (id: string): string => encodeURIComponent(id).replaceAll('.', '%2E');

export function createSavedOutput(dataFolder: string) {
  const folderOf = (conversation: string) => join(dataFolder, 'output', asFileName(conversation));
  const fileOf = (conversation: string, call: string) => join(folderOf(conversation), asFileName(call));

  return {
    /** A disk that fails must not fail the call, whose effects may be under way, so it only sets `failed`. */
    open(conversation: string, call: string) {
      let descriptor: number | undefined;
      const saved = {
        failed: false,
        append(text: string): void {
          if (saved.failed) return;
          try {
            if (descriptor === undefined) {
              mkdirSync(folderOf(conversation), { recursive: true, mode: 0o700 });
              descriptor = openSync(fileOf(conversation, call), 'w', 0o600);
            }
            writeFileSync(descriptor, text);
          } catch {
            saved.failed = true;
          }
        },
        close(): void {
          if (descriptor !== undefined) closeSync(descriptor);
        },
      };
      saved.append('');
      return saved;
    },

    has: (conversation: string, call: string): boolean => existsSync(fileOf(conversation, call)),

    async read({ conversation, knowsCall }: CallScope, path: string): Promise<string> {
      const name = path.slice(OUTPUT_PREFIX.length);
      const missing = new Error(`There is no ${path} in this conversation. Use the path exactly as a result gave it.`);
      // The file of a rewound call stays, because an undo brings the call back.
      if (!knowsCall(name.replace(/-result$/, ''))) throw missing;
      return readFile(fileOf(conversation, name), 'utf8').catch((error: unknown) => {
        throw codeOf(error) === 'ENOENT' || codeOf(error) === 'EISDIR' ? missing : error;
      });
    },

    erase: (conversation: string): Promise<void> => rm(folderOf(conversation), { recursive: true, force: true }),
  };
}
