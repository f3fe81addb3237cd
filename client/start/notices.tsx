import { TriangleAlert } from 'lucide-react';
import type { RoleList } from '../../shared/api/conversations.ts';
import { Banner } from '../ui/banner.tsx';

export function RefusedFiles({ title, refused = [] }: { title: string; refused?: RoleList['refused'] }) {
  if (refused.length === 0) return null;
  return (
    <Banner icon={TriangleAlert} tone="warn">
      <p className="font-medium">{title}</p>
      {refused.map(({ file, reason }, place) => (
        <p key={place} className="mt-1.5 text-muted">
          <span className="code block text-ink">{file}</span> {reason}
        </p>
      ))}
    </Banner>
  );
}
