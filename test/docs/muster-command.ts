import { Command } from 'commander';
import { vi } from 'vitest';

/** The `muster` command with all its parsing, and with no actions. */
async function inertProgram() {
  const { action } = Command.prototype;
  const spies = [
    vi.spyOn(Command.prototype, 'action').mockImplementation(function () {
      return action.call(this, () => {});
    }),
    vi.spyOn(process.stdout, 'write').mockReturnValue(true), // Its last write would end the process.
  ];
  const started = vi.spyOn(Command.prototype, 'parseAsync').mockResolvedValue();
  await import('../../server/cli/muster.ts');
  const [program] = started.mock.contexts;
  program.configureOutput({ writeErr() {} });
  for (const spy of [...spies, started]) spy.mockRestore();
  return program;
}
export const program = await inertProgram();
