import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A `hooks` value with one group. A handler may be just its command. */
export const on = (event, matcher, ...handlers) => ({
  [event]: [
    { matcher, hooks: handlers.map((each) => ({ type: 'command', ...(each.trim ? { command: each } : each) })) },
  ],
});

export const prints = (output) => `echo '${JSON.stringify(output)}'`;
export const decides = (permissionDecision, more) => prints({ hookSpecificOutput: { permissionDecision, ...more } });

/** A hook that adds its input to a file in the workspace. */
export const LOG = 'cat /dev/stdin >> "$CLAUDE_PROJECT_DIR/inputs.jsonl"';
export const logged = ({ workspace }) =>
  readFileSync(join(workspace, 'inputs.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);

export const outcomes = (team) => team.all('tool.finished').map(({ outcome }) => outcome);
export const effects = (team) => team.all('hook.acted').map(({ effect }) => effect);
