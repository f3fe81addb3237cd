import { Exact } from './exact.tsx';

export const LOOKS = {
  ' ': ['div', ''],
  '-': ['del', "bg-bad/10 *:last:before:text-bad *:last:before:content-['−']"],
  '+': ['ins', "bg-good/10 *:last:before:text-good *:last:before:content-['+']"],
  '@': ['div', 'bg-wash py-1 text-muted'],
} as const;

export interface Line {
  sign: keyof typeof LOOKS;
  text: string;
  before?: number;
  after?: number;
}

/** One replacement: the lines that both sides start and end with, and between them what goes and what comes. */
export function Diff({ before, after }: { before: string[]; after: string[] }) {
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  while (start < shortest && before[start] === after[start]) start++;
  let end = 0;
  while (start + end < shortest && before.at(-1 - end) === after.at(-1 - end)) end++;
  const signed = (sign: Line['sign'], texts: string[]) => texts.map((text) => ({ sign, text }));
  const lines = [
    ...signed(' ', before.slice(0, start)),
    ...signed('-', before.slice(start, before.length - end)),
    ...signed('+', after.slice(start, after.length - end)),
    ...signed(' ', after.slice(after.length - end)),
  ];
  return (
    <div className="my-1 overflow-clip rounded">
      <Lines lines={lines} />
    </div>
  );
}

/** A unified diff of one file, from its first hunk on. */
export const Patch = ({ diff }: { diff: string }) => <Lines lines={linesOf(diff)} numbered />;

function Lines({ lines, numbered }: { lines: Line[]; numbered?: boolean }) {
  return lines.map(({ sign, text, before, after }, place) => {
    const [Row, look] = LOOKS[sign];
    return (
      <Row key={place} className={`flex min-h-5 no-underline ${look}`}>
        {numbered && (
          <>
            <span className="w-9 shrink-0 text-right text-muted select-none max-sm:hidden">{before}</span>
            <span className="w-9 shrink-0 text-right text-muted select-none">{after}</span>
          </>
        )}
        <span className="relative min-w-0 pr-2 pl-6 before:absolute before:left-2">
          <Exact text={text} />
        </span>
      </Row>
    );
  });
}

/** The lines of a unified diff's hunks, each with its numbers on both sides. */
export function linesOf(diff: string): Line[] {
  let [before, after] = [0, 0];
  // The names of the two sides are no content, also where no hunk follows them.
  const start = diff.search(/^@@/m);
  const hunks = start >= 0 ? diff.slice(start) : diff.replace(/^--- .*\n\+\+\+ .*\n?/, '');
  const lines = hunks ? hunks.replace(/\n$/, '').split(/\r?\n/) : [];
  return lines.map((line) => {
    const sign = line.charAt(0);
    const hunk = line.match(/^@@ -(\d+)\S* \+(\d+)/);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    if (sign !== ' ' && sign !== '-' && sign !== '+') return { sign: '@', text: line };
    return {
      sign,
      text: line.slice(1),
      before: sign === '+' ? undefined : before++,
      after: sign === '-' ? undefined : after++,
    };
  });
}
