import { use, useCallback, useState } from 'react';
import type { DocumentView } from '../../shared/api/documents.ts';
import { ConversationContext } from '../conversation/context.ts';
import { useFresh } from '../conversation/use-fresh.ts';
import { readApi } from '../session/api.ts';
import { useAnswer } from '../session/use-api.ts';
import { Blank } from '../ui/empty.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { BlockView } from './blocks.tsx';

const NOTE = 'px-4 py-2 text-xs text-muted sm:px-6';

interface Props {
  path: string;
  onRedacted(redacted: boolean): void;
}

type Opened = Props & { outline: DocumentView };

/** A PDF, Office or CSV file. Each page is fetched when it comes near the screen, and again when the file changes. */
export function DocumentPreview(props: Props) {
  const { body: outline, error } = useFresh<DocumentView>(`document?${new URLSearchParams({ path: props.path })}`);
  if (!outline) return <Blank error={error} />;
  if (outline.count === 0) return <Blank>This file is empty.</Blank>;
  return outline.sheets ? <Sheets {...props} outline={outline} /> : <Pages {...props} outline={outline} />;
}

function Sheets(props: Opened) {
  const { sheets = [] } = props.outline;
  const [chosen, choose] = useState<string>();
  const firstShown = sheets.findIndex(({ hidden }) => !hidden) + 1 || 1;
  const page = Math.min(Number(chosen ?? firstShown), sheets.length);
  return (
    <div className="flex h-full flex-col">
      {sheets.length > 1 && (
        <div className="flex shrink-0 overflow-x-auto border-b px-3 py-1.5 whitespace-nowrap sm:px-4">
          <Tabs
            label="Sheet"
            value={`${page}`}
            tabs={sheets.map(({ name, hidden }, index) => [`${index + 1}`, hidden ? `${name} (hidden)` : name])}
            onChange={choose}
          />
        </div>
      )}
      <section
        key={page}
        aria-label="Cells"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        tabIndex={0}
        className="min-h-0 flex-1 overflow-auto text-sm outline-none [&>p]:px-4 [&>p]:pt-2"
      >
        <Page {...props} page={page} />
      </section>
    </div>
  );
}

function Pages(props: Opened) {
  const { unit, count } = props.outline;
  return (
    <div className="min-h-full bg-panel pb-4">
      {unit !== 'page' && <p className={NOTE}>Download the file for its fonts and layout.</p>}
      {Array.from({ length: count }, (_, index) => (
        <Paper key={index} {...props} page={index + 1} />
      ))}
    </div>
  );
}

const PAPERS = {
  page: 'min-h-40 not-has-[img]:p-6 empty:aspect-[3/4] has-[[role=status]]:aspect-[3/4]',
  slide: 'min-h-56 p-5 sm:min-h-80 sm:p-8',
  flowing: 'p-5 sm:p-10',
};

function Paper(props: Opened & { page: number }) {
  const { unit, count } = props.outline;
  const [isNear, setNear] = useState(false);
  const watch = useCallback((paper: HTMLElement) => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((each) => each.isIntersecting) && setNear(true),
      {
        root: paper.closest('[aria-label=Content]'),
        rootMargin: '100% 0px',
      },
    );
    observer.observe(paper);
    return () => observer.disconnect();
  }, []);
  const label = unit && `${unit === 'slide' ? 'Slide' : 'Page'} ${props.page} of ${count}`;
  return (
    <article ref={watch} aria-label={label}>
      {label && <p className={NOTE}>{label}</p>}
      <div
        className={`relative mx-3 space-y-2 overflow-clip rounded-lg border bg-raised sm:mx-6 ${PAPERS[unit === 'page' || unit === 'slide' ? unit : 'flowing']}`}
      >
        {isNear && <Page {...props} />}
      </div>
    </article>
  );
}

function Page({ path, outline, page, onRedacted }: Opened & { page: number }) {
  const { id } = use(ConversationContext);
  const route = `conversations/${id}/document?${new URLSearchParams({ path, page: `${page}` })}`;
  const { body, error } = useAnswer(`${route} ${outline.version}`, {
    async read() {
      const view = await readApi<DocumentView>(route);
      if (view.redacted) onRedacted(true);
      return view;
    },
  });
  if (!body) return <Blank error={error} />;
  return (
    <>
      {body.blocks.map((block, place) => (
        <BlockView key={place} block={block} />
      ))}
      {body.isCut && (
        <p className="sticky left-0 py-3 text-xs text-muted">More follows. Download the file to see it all.</p>
      )}
    </>
  );
}
