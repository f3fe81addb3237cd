import { ArrowDown } from 'lucide-react';
import { memo, use, useEffect, useLayoutEffect, useRef } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { storyOf } from '../../shared/transcript/story.ts';
import { ConversationContext, useLive } from '../conversation/context.ts';
import { Button } from '../ui/button.tsx';
import { Blank } from '../ui/empty.tsx';
import { attempt } from '../ui/failure.tsx';
import { RowView } from './row-view.tsx';
import { Stage } from './stage.tsx';
import { type Filter, matching, narrows, wordsOf } from './story.ts';
import { useFoundWords } from './use-found-words.ts';
import { useStickyBottom } from './use-sticky-bottom.ts';

const LOAD_MARGIN_PX = 600;
/** Fewer rows than this may leave nothing to scroll, so older ones load unasked. */
const SCREENFUL = 12;
/** Entries to load ahead of a linked one, so that its row is whole and has a past. */
const CONTEXT_ENTRIES = 100;

/** The story of the conversation, or with `filter` the rows that match, each in full. */
export const Feed = memo(({ filter, label = 'Feed' }: { filter?: Filter; label?: string }) => {
  // Other rows have other heights, so each filter gets a list of its own.
  const narrowed = narrows(filter) ? filter : undefined;
  return <Rows key={JSON.stringify(narrowed)} filter={narrowed} label={label} />;
});

function Rows({ filter, label }: { filter?: Filter; label: string }) {
  const live = use(ConversationContext);
  useLive(({ revision }) => revision);
  const { transcript, firstSeq } = live;
  const rows = filter ? matching(transcript.rows, filter) : storyOf(transcript.rows);
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { atBottom, stick, release } = useStickyBottom(scroller);
  useFoundWords(scroller, wordsOf(filter).join(' '));

  const shownFrom = useRef(firstSeq);
  const grewAtTop = firstSeq < shownFrom.current;
  useLayoutEffect(() => {
    shownFrom.current = firstSeq;
  });
  const short = rows.length < SCREENFUL;
  useEffect(() => {
    if (short && firstSeq > 1) attempt(live.loadOlder());
  }, [live, short, firstSeq]);

  // A rewind takes away the place that the user had scrolled to.
  const rewinds = live.state?.rewinds.length;
  useEffect(() => {
    if (rewinds) stick();
  }, [rewinds, stick]);

  const mark = filter ? undefined : live.mark;
  const marked = mark && firstSeq <= Math.max(mark.seq - CONTEXT_ENTRIES, 1) ? indexOf(mark.seq) : -1;
  const reached = useRef<object>(undefined);
  useEffect(() => {
    if (mark) attempt(live.loadBackTo(mark.seq - CONTEXT_ENTRIES));
  }, [live, mark]);
  useEffect(() => {
    if (marked < 0 || reached.current === mark) return;
    reached.current = mark;
    if (marked === rows.length) return stick();
    release();
    list.current?.scrollToIndex(marked, { align: 'center' });
  });

  /** The row of an entry. For one that has none, the next row. A round that is still on the stage is past the last. */
  function indexOf(seq: number): number {
    const own = transcript.rows[transcript.rowOfSeq.get(seq) ?? -1];
    if (own && rows.includes(own)) return rows.indexOf(own);
    const next = own?.type === 'round' && !own.end ? -1 : rows.findIndex((row) => row.seq >= seq);
    return next < 0 ? rows.length : next;
  }

  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={scroller}
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        tabIndex={0}
        className="h-full overflow-y-auto outline-none contain-strict [overflow-anchor:none] sm:[scrollbar-gutter:stable_both-edges]"
      >
        <div className="pb-4">
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={rows}
            shift={grewAtTop}
            bufferSize={600}
            onScroll={(offset) => firstSeq > 1 && !atBottom && offset < LOAD_MARGIN_PX && attempt(live.loadOlder())}
          >
            {(row, index) => (
              <RowView
                key={row.key}
                row={row}
                above={rows[index - 1]}
                marked={index === marked}
                whole={Boolean(filter)}
              />
            )}
          </Virtualizer>
          {!filter && <Stage />}
          {filter && short && firstSeq > 1 && <Blank>Looking further back…</Blank>}
          {filter && rows.length === 0 && firstSeq === 1 && <Blank>Nothing matches.</Blank>}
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
}
