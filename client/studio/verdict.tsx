import { CircleAlert, CircleCheck, TriangleAlert } from 'lucide-react';
import type { Checked, DefinitionFile } from '../../shared/api/library/studio.ts';
import { useAnswerTo } from '../session/use-api.ts';

export function useChecked(path: string, text: string, saved?: DefinitionFile): Checked | undefined {
  const { body, error } = useAnswerTo<Checked>(text === saved?.text ? undefined : path, { text });
  // A check that could not be made must not stand in the way of saving.
  return error ? { ok: true, name: '', notices: [`Not checked. ${error}`] } : (body ?? saved?.checked);
}

export function Verdict({ checked, fine }: { checked?: Checked; fine: string }) {
  return (
    <div
      role="status"
      className="max-h-28 min-h-5 space-y-1 overflow-y-auto text-sm *:flex *:gap-2 [&_svg]:mt-px"
      tabIndex={checked?.ok && checked.notices.length === 0 ? undefined : 0}
    >
      {checked?.ok === false && (
        <p className="whitespace-pre-line text-bad">
          <CircleAlert /> {checked.fault}
        </p>
      )}
      {checked?.ok &&
        [...new Set(checked.notices)].map((notice) => (
          <p key={notice} className="wrap-anywhere">
            <TriangleAlert className="text-warn" /> {notice}
          </p>
        ))}
      {checked?.ok && checked.notices.length === 0 && (
        <p className="text-muted">
          <CircleCheck className="text-good" /> {fine}
        </p>
      )}
    </div>
  );
}
