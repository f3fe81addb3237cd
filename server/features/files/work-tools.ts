import type { Feature, Host } from '../../app/feature.ts';
import type { Sandbox } from '../../workspace/sandbox/sandbox.ts';
import type { Tool } from '../../team/ports.ts';
import { editFile } from './edit-file.ts';
import { listFiles } from './list-files.ts';
import { type Jobs, manageCommands } from '../commands/manage-commands.ts';
import { readFile } from './read-file.ts';
import { runCommand } from '../commands/run-command.ts';
import { searchFiles } from './search-files.ts';
import { createWorkbench } from './workbench.ts';
import { writeFile } from './write-file.ts';

interface WorkTools extends Feature {
  /** Any tool, with what it says redacted and cut to size. The same tool always gives the same object. */
  guard(tool: Tool): Tool;
}

export function createWorkTools(host: Host, sandbox: Sandbox): WorkTools {
  const bench = createWorkbench(host);
  const fileTools: Tool[] = [readFile, writeFile, editFile, listFiles, searchFiles].map((make) => make(bench));
  const jobs: Jobs = new Set();
  const commandTools: Tool[] = [runCommand(bench, sandbox, jobs), manageCommands(sandbox, jobs)];
  const guarded = new WeakMap<Tool, Tool>();
  return {
    equip: ({ setup }) => ({
      tools: [
        ...fileTools.filter(({ name }) => setup.tools.includes(name)),
        ...(setup.tools.includes('run_command') ? commandTools : []),
      ],
    }),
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
