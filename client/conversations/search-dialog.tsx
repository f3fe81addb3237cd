import { type KeyboardEvent, useState } from 'react';
import type { SearchHit } from '../../shared/api.ts';
import { closeOverlays } from '../app/layout.ts';
import { linkTo } from '../app/route.ts';
import { useApi } from '../session/use-api.ts';
import { Dialog } from '../ui/dialog.tsx';
import { titleOf } from './state-mark.tsx';

export function SearchDialog() {
  const [words, setWords] = useState('');
  const path = words.trim() && `search?q=${encodeURIComponent(words)}`;
  const { body, error } = useApi<{ hits: SearchHit[] }>(path, 150);
  return (
    <Dialog title="Search" onClose={closeOverlays}>
      <search onKeyDown={moveFocus}>
        <input
          aria-label="Search all conversations"
          placeholder="Words from any conversation"
          value={words}
          onChange={(event) => setWords(event.target.value)}
          className="field py-1.5"
        />
        <ul className="-mx-2 mt-2 max-h-[50dvh] overflow-y-auto empty:hidden">
          {body?.hits.map((hit) => (
            <li key={`${hit.conversation} ${hit.seq}`}>
              <a
                href={linkTo(hit.conversation, hit.seq)}
                onClick={closeOverlays}
                className="block rounded-md px-2 py-1.5 text-sm hover:bg-wash"
              >
                <span className="block truncate font-medium">{titleOf(hit)}</span>
                <span className="line-clamp-2 text-muted">{hit.excerpt}</span>
              </a>
            </li>
          ))}
        </ul>
        <p role="status" className="mt-3 text-sm text-muted empty:hidden">
          {error ?? (body?.hits.length === 0 ? 'Nothing matches.' : '')}
        </p>
      </search>
    </Dialog>
  );
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.nativeEvent.isComposing) return;
  event.preventDefault();
  const stops = Array.from(event.currentTarget.querySelectorAll<HTMLElement>('input, a'));
  stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
}
