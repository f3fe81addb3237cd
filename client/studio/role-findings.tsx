import { Lightbulb } from 'lucide-react';
import type { Finding } from '../../shared/api/library/studio.ts';
import { ExportFindings, FindingView, newestFirst } from '../results/findings.tsx';
import { inWorkspace } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';
import { Blank, Empty } from '../ui/empty.tsx';
import { Group } from '../ui/group.tsx';

export function RoleFindings({ role, workspace }: { role: string; workspace: string }) {
  const route = inWorkspace(`roles/${encodeURIComponent(role)}/findings`, workspace);
  const { body, error } = useApi<Finding[]>(route);
  if (!body) return <Blank error={error} />;
  if (body.length === 0)
    return (
      <Empty icon={Lightbulb} title="No findings yet">
        What this role finds and delivers, in any conversation, is kept here.
      </Empty>
    );
  return (
    <Group title="Findings and deliverables" action={<ExportFindings route={route} />}>
      {newestFirst(body).map(({ finding, key }) => (
        <FindingView key={key} finding={finding} />
      ))}
    </Group>
  );
}
