import type { Feature, Host } from '../../app/feature.ts';
import type { Tool } from '../../team/tool.ts';
import type { Sandbox } from '../../workspace/sandbox/sandbox.ts';
import { type Jobs, manageCommands } from '../commands/manage-commands.ts';
import { runCommand } from '../commands/run-command.ts';
import { editFile } from './edit-file.ts';
import { listFiles } from './list-files.ts';
import { readFile } from './read-file.ts';
import { searchFiles } from './search-files.ts';
import { createWorkbench } from './workbench.ts';
import { writeFile } from './write-file.ts';

export function createWorkTools(host: Host, sandbox: Sandbox): Feature {
  const bench = createWorkbench(host);
  const fileTools: Tool[] = [readFile, writeFile, editFile, listFiles, searchFiles].map((make) => make(bench));
  const jobs: Jobs = new Set();
  const commandTools: Tool[] = [runCommand(bench, sandbox, jobs), manageCommands(sandbox, jobs)];
  return {
    equip: ({ setup }) => ({
      tools: [
        ...fileTools.filter(({ name }) => setup.tools.includes(name)),
        ...(setup.tools.includes('run_command') ? commandTools : []),
      ],
    }),
    aroundPrepare: bench.output.aroundPrepare,
    aroundCall: bench.output.aroundCall,
    release: bench.memory.release,
    erase(conversation) {
      bench.memory.release(conversation);
      return bench.output.erase(conversation);
    },
  };
}
