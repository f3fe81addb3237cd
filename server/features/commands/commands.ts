// The tools that run shell commands, and manage those that run in the background.
import type { Feature, Host } from '../../app/feature.ts';
import type { Tool } from '../../team/tool.ts';
import { createSandbox } from '../../workspace/sandbox/sandbox.ts';
import { createCommandLimits } from './limits/limits.ts';
import { type Jobs, manageCommands } from './manage-commands.ts';
import { runCommand } from './run-command.ts';

export function createCommands(host: Host): Feature {
  const sandbox = host.use(createSandbox);
  const jobs: Jobs = new Set();
  const limits = host.use(createCommandLimits);
  const tools: Tool[] = [runCommand(host, sandbox, jobs, limits), manageCommands(sandbox, jobs)];
  return {
    equip: ({ setup }) => (setup.tools.includes('run_command') ? { tools } : {}),
    erase: async (conversation) => limits.forget(conversation),
  };
}
