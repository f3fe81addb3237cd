import type { FileDiff } from '../../shared/api/changes.ts';
import { Patch } from '../calls/diff.tsx';
import { useFresh } from '../conversation/use-fresh.ts';
import { Blank } from '../ui/empty.tsx';

const WITHHELD = {
  sensitive: 'This file may hold secrets, so its changes are not shown.',
  binary: 'This is not a text file, so it has no lines to compare.',
  too_large: 'This file is too large to compare.',
};

export function whyNoLines({ withheld, modes }: FileDiff): string {
  if (withheld) return WITHHELD[withheld];
  if (!modes || modes.before === modes.after) return 'No line differs.';
  if (modes.before === null) return 'This is a new, empty file.';
  if (modes.after === null) return 'This file was empty, and has been deleted.';
  return `Only its permissions changed, from ${modes.before} to ${modes.after}.`;
}

/** What the team did to a file since entry `seq`. */
export function FileDiffView({ path, seq }: { path: string; seq?: number }) {
  const { body, error } = useFresh<FileDiff>(`diff?${new URLSearchParams({ path, ...(seq && { seq: String(seq) }) })}`);
  if (!body) return <Blank error={error} />;
  if (!body.diff) return <Blank>{whyNoLines(body)}</Blank>;
  return (
    <div className="code *:[contain-intrinsic-size:auto_20px] *:[content-visibility:auto]">
      <Patch diff={body.diff} />
      {body.cut && <p className="p-3 text-center font-sans text-muted">The rest is too long to show.</p>}
    </div>
  );
}
