import { ShieldQuestionMark } from 'lucide-react';
import { useState } from 'react';
import type { SetUp, SetUpItem } from '../../shared/api/library/set-up.ts';
import type { McpList } from '../../shared/api/mcp.ts';
import { inWorkspace } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';
import { changeSettings } from '../settings/resource.tsx';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { ItemList } from './item-list.tsx';
import { listKinds } from './words.ts';

interface Props {
  workspace: string;
  /** What needs trust on this screen. Without it, the offer is made only if something is held back. */
  need?: string;
  onTrusted(): void;
}

/** Offers to trust a workspace, and shows what that would put into effect. */
export function TrustOffer({ workspace, need, onTrusted }: Props) {
  const setUp = useApi<SetUp>(inWorkspace('set-up', workspace));
  const mcp = useApi<McpList>(inWorkspace('mcp', workspace));
  const [reviewing, setReviewing] = useState(false);
  if (!setUp.body || !mcp.body) return null;
  const { workspace: path, trusted, items } = setUp.body;
  const held = items.filter(({ state }) => state === 'needs-trust');
  if (held.length === 0 && !need) return null;
  // Servers that are switched off now would also run, once they are switched on.
  const switchedOff = mcp.body.servers
    .filter(({ source, state }) => !trusted && source === 'workspace' && state !== 'needs-trust')
    .map(({ name, file, runs }): SetUpItem => ({ kind: 'mcp', name, file, state: 'needs-trust', detail: runs }));

  async function trust(): Promise<void> {
    await changeSettings(({ trusted }) => ({ trusted: [...new Set([...trusted, path])] }));
    void setUp.reload();
    void mcp.reload();
    onTrusted();
  }

  return (
    <Banner icon={ShieldQuestionMark} tone="warn">
      <div className="flex items-center gap-3">
        <p className="flex-1 self-start">
          {need ?? `This workspace’s own ${listKinds(held.map(({ kind }) => kind))} are held back until you trust it.`}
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
            Trust covers what <span className="text-ink wrap-anywhere">{path}</span> holds now and whatever it comes to
            hold. Its MCP servers run outside the sandbox, with all your rights. Its hooks run, and its rules allow
            calls unasked. Its roles can search their documents, and get your grants for their ids.
          </p>
          <ItemList items={[...held, ...switchedOff]} workspace={path} />
        </Confirm>
      )}
    </Banner>
  );
}
