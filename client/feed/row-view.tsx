import { memo } from 'react';
import { USER } from '../../shared/protocol/names.ts';
import type { Row } from '../../shared/transcript/rows.ts';
import { isMemberRound } from '../../shared/transcript/story.ts';
import { FoldedRound } from './folded-round.tsx';
import { MessageView } from './message-view.tsx';
import { NoticeView } from './notice-view.tsx';
import { RoundView } from './round-view.tsx';
import { RowTools } from './row-tools.tsx';

interface Props {
  row: Row;
  above?: Row;
  marked: boolean;
  /** Nothing is folded or left out. */
  whole: boolean;
}

/** A member's own work is one line. What it says to someone, and a failed attempt, are there to be read. */
const folds = (row?: Row): boolean =>
  row?.type === 'round' && isMemberRound(row) && row.sent.length === 0 && row.status !== 'discarded';

/** An agent's rounds in a row read as one, until one of them is addressed to someone. */
const continues = (row: Row, above?: Row): boolean =>
  row.type === 'round' &&
  above?.type === 'round' &&
  row.agent === above.agent &&
  row.sent.length + above.sent.length === 0;

export const RowView = memo(({ row, above, marked, whole }: Props) => {
  const folded = !whole && folds(row);
  const joined = folded ? folds(above) : (whole || !folds(above)) && continues(row, above);
  return (
    <div className={`column ${joined ? '' : 'pt-3'}`}>
      <div
        aria-current={marked || undefined}
        tabIndex={-1}
        className="group/row relative -mx-2 rounded-lg px-2 py-0.5 outline-none aria-[current]:bg-accent/6"
      >
        {row.type === 'message' && <MessageView row={row} />}
        {row.type === 'round' &&
          (folded ? (
            <FoldedRound row={row} startsOpen={marked} />
          ) : (
            <RoundView row={row} continues={joined} whole={whole} />
          ))}
        {row.type === 'notice' && <NoticeView row={row} />}
        {((row.type === 'round' && !folded) || (row.type === 'message' && row.mail.from !== USER)) && (
          <RowTools row={row} />
        )}
      </div>
    </div>
  );
});
