import { use } from 'react';
import type { Finding } from '../../shared/api/library/studio.ts';
import { whyNotAttend } from '../../shared/protocol/rights.ts';
import { ConversationContext, useMay } from '../conversation/context.ts';
import { useFresh } from '../conversation/use-fresh.ts';
import { Blank } from '../ui/empty.tsx';
import { ExportFindings, FindingView, newestFirst } from './findings.tsx';

export default function ResultsPane() {
  const live = use(ConversationContext);
  const opens = useMay(whyNotAttend);
  const { body, error } = useFresh<Finding[]>('findings');
  if (!body) return <Blank error={error} />;
  if (body.length === 0) return <Blank>Nothing yet. The team’s findings and deliverables appear here.</Blank>;
  const groups = Object.entries({
    Deliverables: body.filter(({ deliverable }) => deliverable),
    Findings: body.filter(({ deliverable }) => !deliverable),
  }).filter(([, findings]) => findings.length > 0);
  return (
    <section aria-label="Results" className="relative space-y-2">
      {groups.map(([title, findings]) => (
        <div key={title} className="space-y-1.5">
          <h2 className="flex h-8 items-center px-2.5 text-xs font-medium text-muted">{title}</h2>
          {newestFirst(findings).map(({ finding, key }) => (
            <div key={key} className="rounded-lg border bg-raised p-2.5">
              <FindingView
                finding={finding}
                inside
                onOpen={opens ? (path) => live.change({ previewed: { path } }) : undefined}
              />
            </div>
          ))}
        </div>
      ))}
      <ExportFindings
        route={`conversations/${live.id}/findings`}
        look="quiet"
        small
        className="absolute top-0.5 right-0 text-xs"
      />
    </section>
  );
}
