import { ShieldQuestionMark } from 'lucide-react';
import { useState } from 'react';
import type { RoleList } from '../../shared/api/conversations.ts';
import type { McpList } from '../../shared/api/mcp.ts';
import type { Settings } from '../../shared/api/settings.ts';
import type { WorkflowList } from '../../shared/api/workflows.ts';
import { Exact } from '../calls/exact.tsx';
import { callApi, inWorkspace, readApi } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { Confirm } from '../ui/form-dialog.tsx';

interface Props {
  workspace: string;
  /** What needs trust on this screen. Without it, the offer is made only if something is held back. */
  need?: string;
  onTrusted(): void;
}

/** Offers to trust a workspace, and shows what that would put into effect. */
export function TrustOffer({ workspace, need, onTrusted }: Props) {
  const roles = useApi<RoleList>(inWorkspace('roles', workspace));
  const mcp = useApi<McpList>(inWorkspace('mcp', workspace));
  const workflows = useApi<WorkflowList>(roles.body && inWorkspace('workflows', roles.body.workspace));
  const [reviewing, setReviewing] = useState(false);
  if (!roles.body || !mcp.body || !workflows.body) return null;
  const path = mcp.body.workspace;
  // Servers that are switched off now would also run, once they are switched on.
  const servers = mcp.body.trusted ? [] : mcp.body.servers.filter(({ source }) => source === 'workspace');
  const { needsTrust } = roles.body;
  const held = [
    servers.some(({ state }) => state === 'needs-trust') && 'MCP servers',
    needsTrust.length > 0 && 'roles',
    workflows.body.needsTrust.length > 0 && 'workflows',
  ].filter((kind) => kind !== false);
  if (held.length === 0 && !need) return null;

  async function trust(): Promise<void> {
    const { trusted } = await readApi<Settings>('settings');
    await callApi('settings', 'PATCH', { trusted: [...new Set([...trusted, path])] });
    roles.reload();
    mcp.reload();
    workflows.reload();
    onTrusted();
  }

  return (
    <Banner icon={ShieldQuestionMark} tone="warn">
      <div className="flex items-center gap-3">
        <p className="flex-1 self-start">
          {need ??
            `This workspace’s own ${new Intl.ListFormat('en-GB').format(held)} are held back until you trust it.`}
        </p>
        <Button className="-my-1.5" onClick={() => setReviewing(true)}>
          Review
        </Button>
      </div>
      {reviewing && (
        <Confirm
          title="Trust this workspace?"
          verb="Trust workspace"
          look="primary"
          onConfirm={trust}
          onClose={() => setReviewing(false)}
        >
          <p>
            Trust covers what <span className="text-ink">{path}</span> holds now and whatever it comes to hold. Its MCP
            servers run outside the sandbox, with all your rights. Its roles can search their documents, and get your
            grants for their ids.
          </p>
          {servers.map(({ name, file, runs }) => (
            <Held key={`${file} ${name}`} title={`The MCP server ${name} would run`} text={runs} />
          ))}
          {needsTrust.map(({ id, file }) => (
            <Held key={file} title={`The role ${id} would come from`} text={file} />
          ))}
          {workflows.body.needsTrust.map(({ name, file }) => (
            <Held key={file} title={`The workflow ${name} would come from`} text={file} />
          ))}
        </Confirm>
      )}
    </Banner>
  );
}

const Held = ({ title, text }: { title: string; text: string }) => (
  <div className="text-ink">
    <p className="mb-1 font-medium">{title}</p>
    <p className="code rounded-lg border bg-panel px-3 py-2">
      <Exact text={text} />
    </p>
  </div>
);
