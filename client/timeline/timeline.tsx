import { ChevronLeft, ChevronRight, X, ZoomIn, ZoomOut } from 'lucide-react';
import { memo, use, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { liveEntries } from '../../shared/transcript/transcript.ts';
import { ConversationContext, useLive } from '../conversation/context.ts';
import { Avatar, Name } from '../team/identity.tsx';
import { useNow } from '../team/time.tsx';
import { IconButton } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { chartOf } from './chart.ts';
import { Lanes, LOOKS } from './lanes.tsx';

/** Entries on the chart at once. More would be too fine to see. */
const STRETCH = 1000;
const CLOSEST_ZOOM = 32;

/** A lane for each agent, with its time in the model, in tools and waiting. It is drawn anew once a second. */
export default memo(function Timeline() {
  const live = use(ConversationContext);
  const working = useLive(({ state }) => state?.state === 'working');
  const settled = useLive(({ state }) => (working ? 0 : state?.seq));
  const firstSeq = useLive((live) => live.firstSeq);
  const now = useNow(working);
  const [back, setBack] = useState(0);
  const [zoom, setZoom] = useState(1);
  const scroller = useRef<HTMLDivElement>(null);

  // The transcript changes in place, so the clock and the last entry say when to look again.
  const { chart, earlier, loaded } = useMemo(() => {
    const entries = liveEntries(live.transcript.entries);
    const end = Math.max(entries.length - back * STRETCH, 0);
    const present = working && back === 0 ? { now: Date.now(), agents: live.state?.agents ?? [] } : undefined;
    const chart = chartOf(entries.slice(Math.max(end - STRETCH, 0), end), present);
    return { chart, earlier: end > STRETCH || firstSeq > 1, loaded: end >= STRETCH || firstSeq === 1 };
  }, [live, back, working, now, settled, firstSeq]);
  useLayoutEffect(() => {
    if (!loaded) attempt(live.loadOlder());
  }, [live, loaded, firstSeq]);

  // Zooming keeps the right edge where it is, since that is where the present is.
  const zoomed = useRef(zoom);
  useLayoutEffect(() => {
    const view = scroller.current;
    if (view) view.scrollLeft = ((view.scrollLeft + view.clientWidth) * zoom) / zoomed.current - view.clientWidth;
    zoomed.current = zoom;
  }, [zoom]);

  return (
    <section aria-label="Timeline" className="shrink-0 border-b text-xs text-muted">
      <header className="flex h-9 items-center gap-3 px-3 md:pl-5">
        {(['model', 'tool', 'waiting'] as const).map((kind) => (
          <span key={kind} className="flex items-center gap-1.5 capitalize">
            <span className={`w-3 rounded-xs ${LOOKS[kind]}`} /> {kind}
          </span>
        ))}
        <span className="ml-auto flex [&_svg]:size-3.5">
          {(earlier || back > 0) && (
            <>
              <IconButton
                icon={ChevronLeft}
                label="Earlier"
                disabled={!earlier || !loaded}
                onClick={() => setBack(back + 1)}
              />
              <IconButton icon={ChevronRight} label="Later" disabled={back === 0} onClick={() => setBack(back - 1)} />
            </>
          )}
          <IconButton icon={ZoomOut} label="Zoom out" disabled={zoom === 1} onClick={() => setZoom(zoom / 2)} />
          <IconButton
            icon={ZoomIn}
            label="Zoom in"
            disabled={zoom === CLOSEST_ZOOM}
            onClick={() => setZoom(zoom * 2)}
          />
          <IconButton
            icon={X}
            label="Close timeline"
            className="max-sm:hidden"
            onClick={() => live.change({ timeline: false })}
          />
        </span>
      </header>
      <div className="flex max-h-[34dvh] items-start gap-2 overflow-y-auto px-3 pb-2 md:pl-5">
        <div aria-hidden className="max-w-44 shrink-0 pt-5">
          {[...chart.lanes.keys()].map((name) => (
            <div
              key={name}
              className="flex h-5.5 items-center gap-1.5 *:first:size-5 *:first:text-[9px] max-sm:*:last:hidden"
            >
              <Avatar name={name} />
              <Name name={name} />
            </div>
          ))}
        </div>
        <div ref={scroller} className="min-w-0 flex-1 overflow-x-auto">
          <Lanes chart={chart} zoom={zoom} />
        </div>
      </div>
    </section>
  );
});
