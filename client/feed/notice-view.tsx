import { CircleAlert, CirclePause, CirclePlay, FoldVertical, RotateCw, Square, UserMinus } from 'lucide-react';
import { type NoticeRow, noticeTitle } from '../../shared/transcript-rows.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { displayName } from '../team/identity.tsx';
import { Fold } from '../ui/fold.tsx';

const ICONS = {
  paused: CirclePause,
  resumed: CirclePlay,
  recovered: RotateCw,
  stopped: Square,
  failed: CircleAlert,
  dismissed: UserMinus,
  compacted: FoldVertical,
};

export function NoticeView({ row }: { row: NoticeRow }) {
  const Icon = ICONS[row.kind];
  const title = noticeTitle({ ...row, agent: row.agent && displayName(row.agent) });
  return (
    <div className={`flex gap-2.5 text-sm ${row.kind === 'failed' ? 'text-bad' : 'text-muted'}`}>
      <Icon className="m-[5px] size-3.5" />
      <div className="min-w-0 flex-1">
        {row.kind === 'compacted' ? (
          <Fold title={title}>
            <Markdown text={row.detail ?? ''} />
          </Fold>
        ) : (
          <p className="py-0.5">
            <span className="font-medium">{title}.</span> {row.detail}
          </p>
        )}
      </div>
    </div>
  );
}
