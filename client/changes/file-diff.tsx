import type { FileDiff } from '../../shared/api-changes.ts';
import { Patch } from '../calls/diff.tsx';
import { useLive } from '../conversation/context.ts';
import { useApi } from '../session/use-api.ts';
import { Blank } from '../ui/empty.tsx';

const WITHHELD = {
  sensitive: 'This file may hold secrets, so its changes are not shown.',
  binary: 'This is not a text file, so it has no lines to compare.',
  too_large: 'This file is too large to compare.',
};

/** What the team did to a file: in all, or since entry `seq`. */
export function FileDiffView({ path, seq }: { path: string; seq?: number }) {
  const id = useLive((live) => live.id);
  const { body, error } = useApi<FileDiff>(
    `conversations/${id}/diff?${new URLSearchParams({ path, ...(seq && { seq: String(seq) }) })}`,
  );
  if (!body) return <Blank error={error} />;
  if (!body.diff) return <Blank>{body.withheld ? WITHHELD[body.withheld] : 'No line differs.'}</Blank>;
  return (
    <div className="code *:[contain-intrinsic-size:auto_20px] *:[content-visibility:auto]">
      <Patch diff={body.diff} />
      {body.cut && <p className="p-3 text-center font-sans text-muted">The rest is too long to show.</p>}
    </div>
  );
}
