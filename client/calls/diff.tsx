import { Exact } from './exact.tsx';

/** One replacement: the lines that both sides start and end with, and between them what goes and what comes. */
export function Diff({ before, after }: { before: string[]; after: string[] }) {
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  while (start < shortest && before[start] === after[start]) start++;
  let end = 0;
  while (start + end < shortest && before.at(-1 - end) === after.at(-1 - end)) end++;
  return (
    <div className="my-1 overflow-clip rounded">
      <Lines lines={before.slice(0, start)} sign=" " />
      <Lines lines={before.slice(start, before.length - end)} sign="−" />
      <Lines lines={after.slice(start, after.length - end)} sign="+" />
      <Lines lines={after.slice(after.length - end)} sign=" " />
    </div>
  );
}

const LOOKS = {
  ' ': ['div', 'text-muted'],
  '−': ['del', 'bg-bad/10 *:before:text-bad'],
  '+': ['ins', 'bg-good/10 *:before:text-good'],
} as const;

function Lines({ lines, sign }: { lines: string[]; sign: keyof typeof LOOKS }) {
  if (lines.length === 0) return null;
  const [Block, colour] = LOOKS[sign];
  return (
    <Block className={`block no-underline ${colour}`}>
      {lines.map((line, place) => (
        <div
          key={place}
          data-sign={sign}
          className="relative min-h-5 pr-2 pl-6 before:absolute before:left-2 before:content-[attr(data-sign)]"
        >
          <Exact text={line} />
        </div>
      ))}
    </Block>
  );
}
