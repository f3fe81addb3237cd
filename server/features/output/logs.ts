// Of a build's or a test run's output, a model needs the failures and the end. It can read the rest if it must.
import { basename } from 'node:path';
import { commandsIn } from '../../workspace/permissions/command-line.ts';
import { withNote } from './cut.ts';

const LONGEST_WHOLE_LOG = 200;
const SHORTEST_GAP = 20;
/** In lines. */
const KEPT = {
  start: 5,
  end: 30,
  before: 2,
  startsOfFailures: { after: 12, room: 150 },
  restOfFailures: { after: 200, room: 200 },
  warnings: { after: 3, room: 40 },
};

const WRITES_LOG = [
  /^(npm|pnpm|yarn|bun) (run )?(test|t|build|lint|check|install|i|ci|add)\b/,
  /^(npx |pnpm (exec )?|uv run |python[\d.]* -m )?(vitest|jest|mocha|playwright test|pytest|unittest|tox|pip3? install)\b/,
  /^(cargo|go|dotnet|swift|mix) (test|build|check|clippy|vet)\b/,
  /^(make|ninja|cmake|ctest|mvnw?|gradlew?|rspec|phpunit|node --test|uv sync)( |$)/,
];
const WRITES_LITTLE = /^(cd|export|source|echo|true|set)?( |$)/;
const FAILURE = /(?<!-W)error|\bfail|exception|panic|traceback|undefined reference|\bnot ok\b|[✗✘✖×●]|^E {3}/i;
const WARNING = /\bwarn/i;
/** Such as the one that says what the sandbox refused. */
const MUSTERS_NOTE = /^\[[A-Z].*\.\]$/;
/** A test that passed, in the forms of the common runners. It ends the report of a failure. */
const PASSED = /^\s*(✓|✔|ok\b|PASS\b|--- PASS)|(\.\.\. ok|PASSED( +\[ *\d+%\])?)$/;
/** That, or a step that went well. */
const ROUTINE = [
  PASSED,
  /^\s*(=== RUN|# Subtest:|Compiling \S+ v\d|Download(ing|ed) |Requirement already satisfied)/,
  /^ {2,}(---|\.\.\.|duration_ms: [\d.]+|type: '\w+')$/,
];

/** Whether all that a command line prints is such a log. With `cat`, `grep` or a script in it, any line may be the point. */
export function printsOnlyLog(line: string): boolean {
  const commands = commandsIn(line).map(({ words: [program = '', ...args] }) => [basename(program), ...args].join(' '));
  const loud = commands.filter((command) => !WRITES_LITTLE.test(command));
  return loud.length > 0 && loud.every((command) => WRITES_LOG.some((pattern) => pattern.test(command)));
}

/** Which lines a model needs. In a pure log that is few, and in other output all but the routine ones. */
function linesNeeded(lines: string[], isPureLog: boolean): { isNeeded: boolean[]; moreAt?: number } {
  const isRoutine = lines.map((line) => ROUTINE.some((pattern) => pattern.test(line)));
  const isAtAnEnd = (index: number): boolean => index < KEPT.start || index >= lines.length - KEPT.end;
  const isNeeded = lines.map(
    (line, index) => isAtAnEnd(index) || (isPureLog ? MUSTERS_NOTE.test(line) : !isRoutine[index]),
  );
  if (!isPureLog) return { isNeeded };
  const indexesOf = (pattern: RegExp): number[] =>
    lines.flatMap((line, index) => (!isRoutine[index] && pattern.test(line) ? index : []));
  const [failures, warnings] = [indexesOf(FAILURE), indexesOf(WARNING)];

  function keepAround(indexes: number[], { after, room }: { after: number; room: number }): void {
    for (const index of indexes) {
      const end = Math.min(index + after, lines.length - 1);
      for (let near = Math.max(index - KEPT.before, 0); near <= end && room > 0; near++) {
        if (near > index && PASSED.test(lines[near] ?? '')) break;
        if (!isNeeded[near]) room--;
        isNeeded[near] = true;
      }
    }
  }
  // Each has a room of its own, so that neither one long diff nor many warnings crowd out a failure.
  keepAround(failures, KEPT.startsOfFailures);
  keepAround(failures, KEPT.restOfFailures);
  keepAround(warnings, KEPT.warnings);
  const firstLeftOut = [...failures, ...warnings].find((index) => !isNeeded[index]);
  return { isNeeded, moreAt: firstLeftOut && firstLeftOut + 1 };
}

/** A command's output without its long stretches of routine. Each gap says how to read it in `path`. */
export function shortenLog(output: string, command: string, path: string): string {
  const lines = output.split('\n');
  if (lines.length < KEPT.start + SHORTEST_GAP + KEPT.end) return output;
  const { isNeeded, moreAt } = linesNeeded(lines, lines.length > LONGEST_WHOLE_LOG && printsOnlyLog(command));
  const shown: string[] = [];
  for (let from = 0; from < lines.length; ) {
    const to = isNeeded.indexOf(true, from);
    if (to - from >= SHORTEST_GAP) shown.push(`[Lines ${from + 1} to ${to} are left out.]`);
    else shown.push(...lines.slice(from, to));
    shown.push(lines[to] ?? '');
    from = to + 1;
  }
  if (shown.length === lines.length) return output;
  const more = moreAt ? ` More failures or warnings begin at line ${moreAt}.` : '';
  return withNote(shown.join('\n'), `Read any part with read_file, path ${path}.${more}`);
}
