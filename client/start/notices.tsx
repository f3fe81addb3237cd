import { ShieldOff, TriangleAlert } from 'lucide-react';
import type { RoleList } from '../../shared/api/conversations.ts';
import type { SandboxStatus } from '../../shared/api/sandbox.ts';
import { useApi } from '../session/use-api.ts';
import { Banner } from '../ui/banner.tsx';

export function SandboxNotice() {
  const { body } = useApi<SandboxStatus>('sandbox');
  if (!body || body.available) return null;
  return (
    <Banner icon={ShieldOff} tone="warn">
      <p className="font-medium">No sandbox works on this machine, so every command asks first</p>
      <p className="mt-1 text-muted">{body.reason}</p>
    </Banner>
  );
}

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
