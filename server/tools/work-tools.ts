import type { Feature, Host } from '../feature.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Tool } from '../team/ports.ts';
import { editFile } from './edit-file.ts';
import { listFiles } from './list-files.ts';
import { readFile } from './read-file.ts';
import { runCommand } from './run-command.ts';
import { searchFiles } from './search-files.ts';
import { createWorkbench } from './workbench.ts';
import { writeFile } from './write-file.ts';

interface WorkTools extends Feature {
  /** Any tool, with what it says redacted and cut to size. The same tool always gives the same object. */
  guard(tool: Tool): Tool;
}

export function createWorkTools(host: Host, _sandbox: Sandbox): WorkTools {
  const bench = createWorkbench(host.dataFolder, host.secrets, host);
  const tools: Tool[] = [readFile, writeFile, editFile, listFiles, searchFiles, runCommand].map((make) => make(bench));
  const guarded = new WeakMap<Tool, Tool>();
  return {
    equip: ({ setup }) => ({ tools: tools.filter(({ name }) => setup.tools.includes(name)) }),
    guard(tool) {
      const safe = guarded.get(tool) ?? bench.output.guard(tool);
      guarded.set(tool, safe);
      return safe;
    },
    release: bench.memory.release,
    erase(conversation) {
      bench.memory.release(conversation);
      return bench.output.erase(conversation);
    },
  };
}
