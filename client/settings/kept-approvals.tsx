import { Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Settings } from '../../shared/api/settings.ts';
import { KeepDialog } from '../attention/keep-dialog.tsx';
import { RuleList } from '../attention/rule-list.tsx';
import { IconButton } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { Group } from '../ui/group.tsx';
import type { Change } from './resource.tsx';

type Kept = Settings['approvals'][string][number];

export function KeptApprovals({ approvals, change }: Pick<Settings, 'approvals'> & { change: Change }) {
  return (
    <Group title="Kept approvals" about="What agents may do in a workspace without asking.">
      {Object.keys(approvals).length === 0 && (
        <p className="text-muted">None yet. When an agent asks, choose “Keep for this workspace”.</p>
      )}
      {Object.entries(approvals).map(([workspace, rules]) => (
        <section key={workspace} aria-label={workspace}>
          <h4 className="font-medium wrap-anywhere">{workspace}</h4>
          {rules.map((rule) => (
            <KeptRule key={`${rule.kind} ${rule.pattern}`} workspace={workspace} rule={rule} change={change} />
          ))}
        </section>
      ))}
    </Group>
  );
}

function KeptRule({ workspace, rule, change }: { workspace: string; rule: Kept; change: Change }) {
  const [editing, setEditing] = useState(false);
  const replaceWith = (patterns: string[]) =>
    change(({ approvals }) => {
      const isReplaced = ({ kind, pattern }: Kept) =>
        kind === rule.kind && (pattern === rule.pattern || patterns.includes(pattern));
      const others = (approvals[workspace] ?? []).filter((one) => !isReplaced(one));
      const rules = [...others, ...patterns.map((pattern) => ({ ...rule, pattern }))];
      return { approvals: { [workspace]: rules.length > 0 ? rules : null } };
    });
  return (
    <div className="flex items-center gap-1">
      <RuleList rules={[rule]} />
      <IconButton icon={Pencil} label={`Edit ${rule.pattern}`} className="ml-auto" onClick={() => setEditing(true)} />
      <IconButton icon={Trash2} label={`Remove ${rule.pattern}`} onClick={() => attempt(replaceWith([]))} />
      {editing && (
        <KeepDialog
          title="Edit the rule"
          verb="Save"
          workspace={workspace}
          rules={[rule]}
          onKeep={replaceWith}
          onClose={() => setEditing(false)}
        />
      )}
    </div>
  );
}
