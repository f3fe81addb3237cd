import { ListChecks } from 'lucide-react';
import type { SetUp } from '../../shared/api/library/set-up.ts';
import { inWorkspace } from '../session/api.ts';
import { useWorkspace } from '../session/session.ts';
import { Resource } from '../settings/resource.tsx';
import { Empty } from '../ui/empty.tsx';
import { attempt } from '../ui/failure.tsx';
import { Group } from '../ui/group.tsx';
import { WaitingChanges } from '../waiting/waiting-changes.tsx';
import { ItemList } from './item-list.tsx';
import { TrustOffer } from './trust-offer.tsx';
import { STATES } from './words.ts';

export function SetUpReport() {
  const path = inWorkspace('set-up', useWorkspace());
  return (
    <Resource<SetUp> path={path}>
      {({ workspace, items }, _, show) => (
        <>
          <p className="text-sm text-muted wrap-anywhere">What Muster found in {workspace} and in your home folder.</p>
          <WaitingChanges workspace={workspace} onDecided={() => attempt(show(path))} />
          <TrustOffer workspace={workspace} onTrusted={() => attempt(show(path))} />
          {items.length === 0 && (
            <Empty icon={ListChecks} title="Nothing yet">
              Start with an AGENTS.md that says how to build and test the project.
            </Empty>
          )}
          {STATES.map(([state, title]) => {
            const found = items.filter((item) => item.state === state);
            return (
              found.length > 0 && (
                <Group key={state} title={title}>
                  <ItemList items={found} workspace={workspace} />
                </Group>
              )
            );
          })}
        </>
      )}
    </Resource>
  );
}
