// The output of a build or a test run is a log. A model needs its failures and its end, and can read the rest if it must.
import { basename } from 'node:path';
import { commandsIn } from '../../workspace/permissions/command-line.ts';

const MOST_WHOLE = 200;
const KEPT = { start: 15, end: 60, failures: 150, beforeFailure: 2, afterFailure: 12 };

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
const SUCCESS = /^\s*(✓|✔|ok\b|PASS\b|--- PASS|=== RUN|# Subtest)|\b(ok|PASSED)( +\[ *\d+%\])?$/;

/** Whether all that a command line prints is such a log. With `cat`, `grep` or a script in it, any line may be the point. */
export function printsLog(line: string): boolean {
  const commands = commandsIn(line).map(({ words: [program = '', ...args] }) => [basename(program), ...args].join(' '));
  const loud = commands.filter((command) => !WRITES_LITTLE.test(command));
  return loud.length > 0 && loud.every((command) => WRITES_LOG.some((pattern) => pattern.test(command)));
}

/** A long log's start, failures and end. Each gap says how to read it in `path`. */
export function shortenLog(log: string, path: string): string {
  const lines = log.split('\n');
  if (lines.length <= MOST_WHOLE) return log;
  const isKept = lines.map(
    (line, index) => index < KEPT.start || index >= lines.length - KEPT.end || MUSTERS_NOTE.test(line),
  );
  let room = KEPT.failures;
  let firstHiddenFailure: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (!FAILURE.test(line) || SUCCESS.test(line)) continue;
    if (room <= 0 && !isKept[index]) firstHiddenFailure ??= index + 1;
    const end = Math.min(index + KEPT.afterFailure, lines.length - 1);
    for (let near = Math.max(index - KEPT.beforeFailure, 0); near <= end && room > 0; near++) {
      if (!isKept[near]) room--;
      isKept[near] = true;
    }
  }
  const shown = lines.flatMap((line, index) => {
    if (isKept[index]) return line;
    return isKept[index - 1] ? `[Lines ${index + 1} to ${isKept.indexOf(true, index)} are left out.]` : [];
  });
  const more = firstHiddenFailure ? ` More failures or warnings begin at line ${firstHiddenFailure}.` : '';
  return `${shown.join('\n').trimEnd()}\n[Read any part with read_file, path ${path}.${more}]`;
}
