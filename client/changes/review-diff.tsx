import { useMemo } from 'react';
import { VList } from 'virtua';
import type { FileDiff } from '../../shared/api/changes.ts';
import { whyNotSteer } from '../../shared/protocol/rights.ts';
import { type Line, LOOKS, linesOf } from '../calls/diff.tsx';
import { spelledOut } from '../calls/exact.tsx';
import { useMay } from '../conversation/context.ts';
import { useFresh } from '../conversation/use-fresh.ts';
import type { Token } from '../markdown/highlighted.tsx';
import { readApi } from '../session/api.ts';
import { Blank } from '../ui/empty.tsx';
import { useColours } from './colours.ts';
import { CommentField } from './comment-field.tsx';
import { type Comment, useComments } from './comments.ts';
import { whyNoLines } from './file-diff.tsx';
import { type Cells, rowsOf, sideBySide } from './rows.ts';

const ROW_HEIGHT = 20;

const routeOf = (path: string): string => `diff?${new URLSearchParams({ path, review: 'true' })}`;

let ahead: { address: string; answer: Promise<FileDiff> } | undefined;

/** Lets the server work out a diff while the page draws the review that is about to ask for it. */
export function askAhead(conversation: string, path: string): void {
  const address = `conversations/${conversation}/${routeOf(path)}`;
  ahead = { address, answer: readApi(address) };
  ahead.answer.catch(() => {});
}

function readDiff(address: string): Promise<FileDiff> {
  const answer = ahead?.address === address ? ahead.answer : readApi<FileDiff>(address);
  ahead = undefined;
  return answer;
}

/** All that the team did to a file, in colour and open to comments. It fills its parent, and draws only what is in sight. */
export function ReviewDiff({ path, split = false }: { path: string; split?: boolean }) {
  const { body, error } = useFresh(routeOf(path), readDiff);
  if (!body) return <Blank error={error} />;
  if (!body.diff) return <Blank>{whyNoLines(body)}</Blank>;
  return <Rows path={path} split={split} {...body} />;
}

function Rows({ path, split, diff, authors, agents }: FileDiff & { path: string; split: boolean }) {
  const lines = useMemo(() => linesOf(diff), [diff]);
  const laidOut = useMemo(() => (split ? sideBySide(lines) : lines.map((line): Cells => [line])), [lines, split]);
  const { comments, add } = useComments();
  const rows = useMemo(
    () =>
      rowsOf(
        lines,
        laidOut,
        comments.filter((comment) => comment.path === path),
      ),
    [lines, laidOut, comments, path],
  );
  const tokensOf = useColours(lines, path);
  const mayComment = useMay(whyNotSteer);

  /** A removed line goes by the line that took its place, and an unchanged one by the file's latest author. */
  function authorOf(line: Line): string | undefined {
    const number = lines.slice(lines.indexOf(line)).find(({ after }) => after !== undefined)?.after ?? 0;
    return authors?.find(({ from, to }) => from <= number && number <= to)?.agent ?? agents?.at(-1);
  }
  function commentOn(line: Line): void {
    const side: Comment['side'] = line.sign === '-' ? 'before' : 'after';
    add({ path, side, line: line[side] ?? 0, code: line.text, author: authorOf(line) });
  }
  return (
    <VList data={rows} itemSize={ROW_HEIGHT} tabIndex={0} aria-label="Lines" className="code outline-none">
      {(row) =>
        'comment' in row ? (
          <div key={row.key} className="border-y bg-panel p-2 sm:pl-6">
            <CommentField comment={row.comment} detached={row.detached} />
          </div>
        ) : (
          <div key={row.key} className="flex divide-x *:min-w-0 *:flex-1">
            {row.cells.map((line, column) =>
              line ? (
                <Cell
                  key={column}
                  line={line}
                  numbers={split ? [column === 0 ? line.before : line.after] : [line.before, line.after]}
                  tokens={tokensOf(line)}
                  onComment={mayComment ? () => commentOn(line) : undefined}
                />
              ) : (
                <div key={column} className="bg-wash" />
              ),
            )}
          </div>
        )
      }
    </VList>
  );
}

interface CellProps {
  line: Line;
  numbers: (number | undefined)[];
  tokens?: Token[];
  onComment?(): void;
}

function Cell({ line: { sign, text, before, after }, numbers, tokens = [{ text }], onComment }: CellProps) {
  const [Element, look] = LOOKS[sign];
  if (sign === '@') return <div className={`px-3 ${look}`}>{text}</div>;
  return (
    <Element className={`group/line flex min-h-5 no-underline ${look}`}>
      <span className="relative flex shrink-0 pr-1 text-muted select-none">
        {numbers.map((number, place) => (
          <span key={place} className="w-9 text-right sm:w-11">
            {number}
          </span>
        ))}
        {onComment && (
          <button
            type="button"
            title="Comment on this line"
            aria-label={sign === '-' ? `Comment on removed line ${before}` : `Comment on line ${after}`}
            onClick={onComment}
            className="absolute inset-0 min-h-0! group-hover/line:bg-accent/15"
          />
        )}
      </span>
      <span className="relative min-w-0 pr-2 pl-5 before:absolute before:left-1.5">
        <bdo dir="ltr">
          {tokens.map((token, place) => (
            <span key={place} className={token.className}>
              {spelledOut(token.text)}
            </span>
          ))}
        </bdo>
      </span>
    </Element>
  );
}
