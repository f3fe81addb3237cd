// Stands in for the server: runs one command several times over in a workspace, until it is killed.
import { createWorkTools } from '../../server/tools/work-tools.ts';

const [workspace, dataFolder, command, count] = process.argv.slice(2);
const tool = createWorkTools({ dataFolder, secrets: () => [] }).tools.find(({ name }) => name === 'run_command');
const context = { conversation: 'one', agent: 'a', workspace, onOutput() {}, detach() {} };
await Promise.all(
  Array.from({ length: Number(count) }, (_, index) =>
    tool.run(
      { command, background: index % 2 === 0 },
      { ...context, call: `c${index}`, signal: new AbortController().signal },
    ),
  ),
);
