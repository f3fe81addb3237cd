// Stands in for the server: runs one command several times over in a workspace, until it is killed.
import { createSandbox } from '../../server/sandbox/sandbox.ts';
import { createWorkTools } from '../../server/tools/work-tools.ts';

const [workspace, dataFolder, command, count] = process.argv.slice(2);
const host = { dataFolder, secrets: () => [], atHolder: (_, answer) => answer };
const [tool] = createWorkTools(host, createSandbox(host)).equip({ setup: { tools: ['run_command'] } }).tools;
const context = {
  conversation: 'one',
  setup: {},
  agent: 'a',
  permissions: 'unrestricted',
  workspace,
  onOutput() {},
  detach() {},
};
await Promise.all(
  Array.from({ length: Number(count) }, (_, index) =>
    tool.run(
      { command, background: index % 2 === 0 },
      { ...context, call: `c${index}`, signal: new AbortController().signal },
    ),
  ),
);
