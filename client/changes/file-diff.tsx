import type { FileDiff } from '../../shared/api-changes.ts';
import { Exact } from '../calls/exact.tsx';
import { useLive } from '../conversation/context.ts';
import { Blank } from '../conversation/sheet.tsx';
import { useApi } from '../session/use-api.ts';

const WITHHELD = {
  sensitive: 'This file may hold secrets, so its changes are not shown.',
  binary: 'This is not a text file, so it has no lines to compare.',
  too_large: 'This file is too large to compare.',
};

/** What the team did to a file: in all, or since entry `seq`. */
export function FileDiffView({ path, seq }: { path: string; seq?: number }) {
  const id = useLive((live) => live.id);
  const { body, error } = useApi<FileDiff>(
    `conversations/${id}/diff?${new URLSearchParams({ path, ...(seq && { seq: String(seq) }) })}`,
  );
  if (!body) return <Blank error={error} />;
  if (!body.diff) return <Blank>{body.withheld ? WITHHELD[body.withheld] : 'No line differs.'}</Blank>;
  return (
    <div className="code">
      {linesOf(body.diff).map(({ sign, text, before, after }, place) => {
        const [Line, look] = LOOKS[sign] ?? ['div', ''];
        return (
          <Line
            key={place}
            className={`flex no-underline [contain-intrinsic-size:auto_20px] [content-visibility:auto] ${look}`}
          >
            <span className="w-9 shrink-0 text-right text-muted select-none max-sm:hidden">{before}</span>
            <span className="w-9 shrink-0 text-right text-muted select-none">{after}</span>
            <span className="w-6 shrink-0 text-center select-none">{sign === '@' ? '' : sign}</span>
            <span className="min-w-0 pr-3">
              <Exact text={text} />
            </span>
          </Line>
        );
      })}
      {body.cut && <p className="p-3 text-center font-sans text-muted">The rest is too long to show.</p>}
    </div>
  );
}

const LOOKS: Record<string, ['div' | 'ins' | 'del', string]> = {
  '+': ['ins', 'bg-good/10'],
  '-': ['del', 'bg-bad/10'],
  '@': ['div', 'bg-wash py-1 text-muted'],
};

/** The lines of a unified diff's hunks, each with its numbers on both sides. */
function linesOf(diff: string): { sign: string; text: string; before?: number; after?: number }[] {
  let [before, after] = [0, 0];
  const lines = diff
    .slice(Math.max(diff.search(/^@@/m), 0))
    .replace(/\n$/, '')
    .split(/\r?\n/);
  return lines.map((line) => {
    const sign = line.charAt(0);
    const hunk = line.match(/^@@ -(\d+)\S* \+(\d+)/);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    if (hunk || sign === '\\') return { sign: '@', text: line };
    return {
      sign,
      text: line.slice(1),
      before: sign === '+' ? undefined : before++,
      after: sign === '-' ? undefined : after++,
    };
  });
}
