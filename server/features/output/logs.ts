// Of a build's or a test run's output, a model needs the failures and the end. It can read the rest if it must.
import { basename } from 'node:path';
import { commandsIn } from '../../workspace/permissions/command-line.ts';
import { withNote } from './cut.ts';

const LONGEST_WHOLE_LOG = 200;
const SHORTEST_GAP = 20;
const KEPT = { start: 5, end: 30, failures: 150, beforeFailure: 2, afterFailure: 12 };

const WRITES_LOG = [
  /^(npm|pnpm|yarn|bun) (run )?(test|t|build|lint|check|install|i|ci|add)\b/,
  /^(npx |pnpm (exec )?|uv run |python[\d.]* -m )?(vitest|jest|mocha|playwright test|pytest|unittest|tox|pip3? install)\b/,
  /^(cargo|go|dotnet|swift|mix) (test|build|check|clippy|vet)\b/,
  /^(make|ninja|cmake|ctest|mvnw?|gradlew?|rspec|phpunit|node --test|uv sync)( |$)/,
];
const WRITES_LITTLE = /^(cd|export|source|echo|true|set)?( |$)/;
const FAILURE = /error|\bfail|exception|panic|traceback|\bwarn|\bnot ok\b|[✗✘✖×●]|^E {3}/i;
/** Such as the one that says what the sandbox refused. */
const MUSTERS_NOTE = /^\[[A-Z].*\.\]$/;
/** A test that passed, in the forms of the common runners, or a step that went well. */
const ROUTINE = [
  /^\s*(✓|✔|ok\b|PASS\b|--- PASS|=== RUN|# Subtest:|Compiling \S+ v\d|Download(ing|ed) |Requirement already satisfied)/,
  /(\.\.\. ok|PASSED( +\[ *\d+%\])?)$/,
  /^ {2,}(---|\.\.\.|duration_ms: [\d.]+|type: '\w+')$/,
];

/** Whether all that a command line prints is such a log. With `cat`, `grep` or a script in it, any line may be the point. */
export function printsOnlyLog(line: string): boolean {
  const commands = commandsIn(line).map(({ words: [program = '', ...args] }) => [basename(program), ...args].join(' '));
  const loud = commands.filter((command) => !WRITES_LITTLE.test(command));
  return loud.length > 0 && loud.every((command) => WRITES_LOG.some((pattern) => pattern.test(command)));
}

/** Which lines a model needs. In a pure log that is few, and in other output all but the routine ones. */
function linesNeeded(lines: string[], isPureLog: boolean): { isNeeded: boolean[]; moreFailuresAt?: number } {
  const isRoutine = lines.map((line) => ROUTINE.some((pattern) => pattern.test(line)));
  const isAtAnEnd = (index: number): boolean => index < KEPT.start || index >= lines.length - KEPT.end;
  const isNeeded = lines.map(
    (line, index) => isAtAnEnd(index) || (isPureLog ? MUSTERS_NOTE.test(line) : !isRoutine[index]),
  );
  let room = isPureLog ? KEPT.failures : 0;
  for (const [index, line] of lines.entries()) {
    if (isRoutine[index] || !FAILURE.test(line)) continue;
    if (room <= 0 && !isNeeded[index]) return { isNeeded, moreFailuresAt: index + 1 };
    const end = Math.min(index + KEPT.afterFailure, lines.length - 1);
    for (let near = Math.max(index - KEPT.beforeFailure, 0); near <= end && room > 0; near++) {
      if (!isNeeded[near]) room--;
      isNeeded[near] = true;
    }
  }
  return { isNeeded };
}

/** A command's output without its long stretches of routine. Each gap says how to read it in `path`. */
export function shortenLog(output: string, command: string, path: string): string {
  const lines = output.split('\n');
  if (lines.length < KEPT.start + SHORTEST_GAP + KEPT.end) return output;
  const { isNeeded, moreFailuresAt } = linesNeeded(lines, lines.length > LONGEST_WHOLE_LOG && printsOnlyLog(command));
  const shown: string[] = [];
  for (let from = 0; from < lines.length; ) {
    const to = isNeeded.indexOf(true, from);
    if (to - from >= SHORTEST_GAP) shown.push(`[Lines ${from + 1} to ${to} are left out.]`);
    else shown.push(...lines.slice(from, to));
    shown.push(lines[to] ?? '');
    from = to + 1;
  }
  if (shown.length === lines.length) return output;
  const more = moreFailuresAt ? ` More failures or warnings begin at line ${moreFailuresAt}.` : '';
  return withNote(shown.join('\n'), `Read any part with read_file, path ${path}.${more}`);
}
