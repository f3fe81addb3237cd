import { type LucideIcon, MessageSquare, TextSearch } from 'lucide-react';
import { useState } from 'react';
import type { SearchHit } from '../../shared/api/conversations.ts';
import { closeOverlays } from '../app/layout.ts';
import { yourPages } from '../app/pages.ts';
import { linkTo, linkToPage } from '../app/route.ts';
import { readApi } from '../session/api.ts';
import { session } from '../session/session.ts';
import { useApi } from '../session/use-api.ts';
import { Dialog } from '../ui/dialog.tsx';
import { attempt } from '../ui/failure.tsx';
import { unmarked } from '../ui/format.ts';
import { isEnter, moveFocus } from '../ui/keys.ts';
import { titleOf } from './title.ts';

interface Result {
  href: string;
  icon: LucideIcon;
  title: string;
  excerpt?: string;
}

interface Hits {
  hits: SearchHit[];
}

const resultsOf = (found?: Hits): Result[] =>
  (found?.hits ?? []).map((hit) => ({
    href: linkTo(hit.conversation, hit.seq),
    icon: TextSearch,
    title: titleOf(hit),
    excerpt: unmarked(hit.excerpt),
  }));

/** Finds conversations and pages by title, and messages by their words. Enter opens the first. */
export function SearchDialog() {
  const [words, setWords] = useState('');
  const wanted = words.trim().toLowerCase();
  const route = wanted && `search?q=${encodeURIComponent(words)}`;
  const { body, error } = useApi<Hits>(route, 150);
  const named = ({ title }: Result) => title.toLowerCase().includes(wanted);
  const byTitle: Result[] = [
    ...session
      .use('conversations')
      .map((listing) => ({ href: linkTo(listing.id), icon: MessageSquare, title: titleOf(listing) }))
      .filter(named)
      .slice(0, 6),
    ...yourPages()
      .map(({ id, icon, title }) => ({ href: linkToPage(id), icon, title }))
      .filter(named),
  ];
  const results = [...byTitle, ...resultsOf(body)];

  /** The hits in sight may still be those of earlier words, so it asks for these. */
  async function openFirst(field: HTMLInputElement): Promise<void> {
    const first = byTitle[0] ?? resultsOf(await readApi<Hits>(route))[0];
    if (!first || !field.isConnected || field.value !== words) return;
    location.assign(first.href);
    closeOverlays();
  }

  return (
    <Dialog title="Search" onClose={closeOverlays}>
      <search onKeyDown={moveFocus}>
        <input
          aria-label="Search all conversations"
          placeholder="A title, or words from any conversation"
          value={words}
          maxLength={500}
          onChange={(event) => setWords(event.target.value)}
          onKeyDown={(event) => isEnter(event) && attempt(openFirst(event.currentTarget))}
          className="field py-1.5"
        />
        <ul className="-mx-2 mt-2 max-h-[50dvh] overflow-y-auto empty:hidden">
          {results.map(({ href, icon: Icon, title, excerpt }) => (
            <li key={href}>
              <a
                href={href}
                onClick={closeOverlays}
                className="flex gap-2.5 rounded-md px-2 py-1.5 text-sm hover:bg-wash"
              >
                <Icon className="mt-px text-muted" />
                <span className="min-w-0">
                  <span className="block truncate font-medium">{title}</span>
                  <span className="line-clamp-2 text-muted">{excerpt}</span>
                </span>
              </a>
            </li>
          ))}
        </ul>
        <p role="status" className="mt-3 text-sm text-muted empty:hidden">
          {error ?? (body && results.length === 0 ? 'Nothing matches.' : '')}
        </p>
      </search>
    </Dialog>
  );
}
