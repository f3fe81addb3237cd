import { ListChecks, X } from 'lucide-react';
import { useState } from 'react';
import type { SetUp } from '../../shared/api/library/set-up.ts';
import { linkToPage } from '../app/route.ts';
import { inWorkspace } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';
import { Banner } from '../ui/banner.tsx';
import { IconButton } from '../ui/button.tsx';
import { listKinds, STATES } from './words.ts';

/** Says what has become of a workspace's set-up. Once dismissed, it returns only when something more is left out. */
export function SetUpSummary({ workspace }: { workspace: string }) {
  const key = `muster.set-up ${workspace}`;
  const [seen, setSeen] = useState<string[] | null>(() => JSON.parse(localStorage.getItem(key) ?? 'null'));
  const { items = [] } = useApi<SetUp>(inWorkspace('set-up', workspace)).body ?? {};
  const leftOut = items.filter(({ state }) => state !== 'in-effect').map(({ file, name }) => `${file} ${name}`);
  if (items.length === 0 || (seen && leftOut.every((item) => seen.includes(item)))) return null;

  function dismiss(): void {
    localStorage.setItem(key, JSON.stringify(leftOut));
    setSeen(leftOut);
  }
  return (
    <Banner icon={ListChecks} tone={items.some(({ state }) => state === 'broken') ? 'warn' : 'good'}>
      <div className="flex items-start gap-2">
        <div className="min-w-0 flex-1">
          <p className="font-medium">Muster found your set-up</p>
          {STATES.map(([state, title]) => {
            const kinds = items.flatMap((item) => (item.state === state ? item.kind : []));
            return (
              kinds.length > 0 && (
                <p key={state} className="text-muted">
                  {title} ({kinds.length}): {listKinds(kinds)}
                </p>
              )
            );
          })}
          <a href={linkToPage('settings', 'set-up')} className="mt-1 inline-block underline">
            See each item
          </a>
        </div>
        <IconButton icon={X} label="Dismiss the set-up summary" className="-my-1" onClick={dismiss} />
      </div>
    </Banner>
  );
}
