import { Plus, Users } from 'lucide-react';
import { useState } from 'react';
import type { IssuedToken, TokenInfo, TokenList } from '../../shared/api/tokens.ts';
import { ACCESS, isYou } from '../people/you.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';
import { attempt } from '../ui/failure.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { formatMoment } from '../ui/format.ts';
import { Group } from '../ui/group.tsx';
import { Tag } from '../ui/marks.tsx';
import { LinkDialog, PersonDialog } from './person-dialog.tsx';
import { Resource, type Write } from './resource.tsx';

export function People() {
  const [adding, setAdding] = useState(false);
  const [issued, setIssued] = useState<IssuedToken>();
  return (
    <>
      <Resource<TokenList> path="tokens">
        {({ tokens }, write, show) => (
          <>
            <Group
              title="Tokens"
              about="Each person gets a link of their own, which works until you revoke it."
              action={
                <Button onClick={() => setAdding(true)}>
                  <Plus className="size-3.5" /> Add a person
                </Button>
              }
            >
              {tokens.length === 0 && (
                <Empty icon={Users} title="Only you so far">
                  Let others watch the conversations that you share, or run teams of their own.
                </Empty>
              )}
              {tokens.map((token) => (
                <Holder key={token.name} token={token} write={write} />
              ))}
            </Group>
            {adding && (
              <PersonDialog
                onIssued={(token) => {
                  setIssued(token);
                  attempt(show('tokens'));
                }}
                onClose={() => setAdding(false)}
              />
            )}
          </>
        )}
      </Resource>
      {issued && <LinkDialog issued={issued} onClose={() => setIssued(undefined)} />}
    </>
  );
}

function Holder({ token: { name, access, workspaces, createdAt }, write }: { token: TokenInfo; write: Write }) {
  const [revoking, setRevoking] = useState(false);
  return (
    <section aria-label={name} className="flex items-center gap-3">
      <div className="min-w-0 flex-1">
        <h4 className="flex flex-wrap items-center gap-x-2 font-medium">
          <bdi className="min-w-0">{name}</bdi> <Tag>{ACCESS[access].label}</Tag>{' '}
          {isYou(name) && <Tag tone="accent">You</Tag>}
        </h4>
        {workspaces?.map((path) => (
          <p key={path} className="code text-muted">
            {path}
          </p>
        ))}
        <p className="text-xs leading-5 text-muted">Added {formatMoment(createdAt)}</p>
      </div>
      <Button small aria-label={`Revoke ${name}`} onClick={() => setRevoking(true)}>
        Revoke
      </Button>
      {revoking && (
        <Confirm
          title={`Revoke the token of ${name}?`}
          verb="Revoke"
          onConfirm={() => write(`tokens/${encodeURIComponent(name)}`, 'DELETE')}
          onClose={() => setRevoking(false)}
        >
          <p>
            The link stops working at once, also in pages that are open. The conversations stay, and a new token of the
            same name can inherit them.
          </p>
        </Confirm>
      )}
    </section>
  );
}
