import { CircleAlert, CircleCheck, TriangleAlert } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Checked, ShelfFile } from '../../shared/api-studio.ts';
import { messageOf } from '../../shared/text.ts';
import { readApi } from '../session/api.ts';

const PAUSE_MS = 250;

/** What a route says of a text, asked whenever the typing pauses. The last answer stays until the next one comes. */
export function useAnswerTo<Body>(path: string | undefined, text: string): { body?: Body; error?: string } {
  const [answer, setAnswer] = useState({});
  useEffect(() => {
    if (!path) return setAnswer({});
    let wanted = true;
    const timer = setTimeout(async () => {
      const next = await readApi<Body>(path, 'POST', { text }).then(
        (body) => ({ body }),
        (error) => ({ error: messageOf(error) }),
      );
      if (wanted) setAnswer(next);
    }, PAUSE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [path, text]);
  return answer;
}

export function useChecked(path: string, text: string, saved?: ShelfFile): Checked | undefined {
  const { body, error } = useAnswerTo<Checked>(text === saved?.text ? undefined : path, text);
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
