import { ArrowDown } from 'lucide-react';
import { memo, use, useEffect, useLayoutEffect, useRef } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import type { Row } from '../../shared/transcript-rows.ts';
import { ConversationContext, useLive } from '../conversation/context.ts';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { MessageView } from './message-view.tsx';
import { NoticeView } from './notice-view.tsx';
import { RoundView } from './round-view.tsx';
import { useStickyBottom } from './use-sticky-bottom.ts';

const LOAD_MARGIN_PX = 600;
/** Entries to load ahead of a linked one, so that its row is whole and has a past. */
const CONTEXT_ENTRIES = 100;

/** The story of the conversation. With `seq`, it opens at the row of that entry. */
export const Feed = memo(({ seq }: { seq?: number }) => {
  const live = use(ConversationContext);
  useLive(({ revision }) => revision);
  const { transcript, firstSeq } = live;
  const rows = [...transcript.rows];
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { atBottom, stick, release } = useStickyBottom(scroller);

  const shownFrom = useRef(firstSeq);
  const grewAtTop = firstSeq < shownFrom.current;
  useLayoutEffect(() => {
    shownFrom.current = firstSeq;
  });

  useEffect(() => {
    if (seq) attempt(live.loadBackTo(seq - CONTEXT_ENTRIES));
  }, [live, seq]);
  const marked = seq ? transcript.rowOfSeq.get(seq) : undefined;
  const markedKey = rows[marked ?? -1]?.key;
  useEffect(() => {
    if (!markedKey) return;
    release();
    list.current?.scrollToIndex(live.transcript.places.get(markedKey) ?? 0, { align: 'center' });
  }, [live, markedKey, release]);

  const loadOlder = () => attempt(live.loadBackTo(firstSeq - 1));
  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={scroller}
        aria-label="Feed"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        tabIndex={0}
        className="h-full overflow-y-auto outline-none [overflow-anchor:none] sm:[scrollbar-gutter:stable_both-edges]"
      >
        <div className="pb-5">
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={rows}
            shift={grewAtTop}
            bufferSize={800}
            onScroll={(offset) => firstSeq > 1 && !atBottom && offset < LOAD_MARGIN_PX && loadOlder()}
          >
            {(row, index) => (
              <RowView key={row.key} row={row} continues={continues(row, rows[index - 1])} marked={index === marked} />
            )}
          </Virtualizer>
        </div>
      </section>
      {!atBottom && (
        <Button
          onClick={stick}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! shadow-md hover:bg-panel!"
        >
          <ArrowDown /> Latest
        </Button>
      )}
    </div>
  );
});

/** An agent's rounds in a row read as one, until one of them is addressed to someone. */
const continues = (row: Row, above?: Row): boolean =>
  row.type === 'round' &&
  above?.type === 'round' &&
  row.agent === above.agent &&
  row.sent.length + above.sent.length === 0;

const RowView = memo(({ row, continues, marked }: { row: Row; continues: boolean; marked: boolean }) => (
  <div className={`column ${continues ? '' : 'pt-3'}`}>
    <div aria-current={marked || undefined} className="-mx-2 rounded-lg px-2 py-0.5 aria-[current]:bg-accent/8">
      {row.type === 'message' && <MessageView row={row} />}
      {row.type === 'round' && <RoundView row={row} continues={continues} />}
      {row.type === 'notice' && <NoticeView row={row} />}
    </div>
  </div>
));
