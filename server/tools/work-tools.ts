import type { Tool } from '../team/ports.ts';
import { editFile } from './edit-file.ts';
import { listFiles } from './list-files.ts';
import { readFile } from './read-file.ts';
import { runCommand } from './run-command.ts';
import { searchFiles } from './search-files.ts';
import { createWorkbench } from './workbench.ts';
import { writeFile } from './write-file.ts';

interface WorkTools {
  tools: Tool[];
  /** Drops what is held in memory for a conversation. */
  release(conversation: string): void;
  /** Removes a conversation's saved output as well. */
  erase(conversation: string): Promise<void>;
}

export function createWorkTools(options: { dataFolder: string; secrets: () => readonly string[] }): WorkTools {
  const bench = createWorkbench(options.dataFolder, options.secrets);
  const tools: Tool[] = [readFile, writeFile, editFile, listFiles, searchFiles, runCommand].map((make) => make(bench));
  return {
    tools: tools.map(bench.output.guard),
    release: bench.memory.release,
    erase(conversation) {
      bench.memory.release(conversation);
      return bench.output.erase(conversation);
    },
  };
}
