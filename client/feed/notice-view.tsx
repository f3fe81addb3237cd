import {
  CircleAlert,
  CirclePause,
  CirclePlay,
  CornerUpLeft,
  Cpu,
  FoldVertical,
  GitFork,
  History,
  RotateCw,
  Square,
  UserMinus,
} from 'lucide-react';
import { use } from 'react';
import { type NoticeRow, noticeTitle } from '../../shared/transcript-rows.ts';
import { ConversationContext } from '../conversation/context.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { displayName } from '../team/identity.tsx';
import { Fold } from '../ui/fold.tsx';

const ICONS = {
  paused: CirclePause,
  resumed: CirclePlay,
  recovered: RotateCw,
  rewound: History,
  copied: GitFork,
  switched: Cpu,
  returned: CornerUpLeft,
  stopped: Square,
  failed: CircleAlert,
  dismissed: UserMinus,
  compacted: FoldVertical,
};

export function NoticeView({ row }: { row: NoticeRow }) {
  const Icon = ICONS[row.kind];
  const live = use(ConversationContext);
  const rewinds = live.state?.rewinds ?? [];
  const to = rewinds.find(({ seq }) => seq === row.seq)?.to;
  const undoes = rewinds.some(({ seq }) => seq - 1 === to);
  const title = undoes ? 'The rewind was undone' : noticeTitle({ ...row, agent: row.agent && displayName(row.agent) });
  return (
    <div className={`flex gap-2.5 text-sm ${row.kind === 'failed' ? 'text-bad' : 'text-muted'}`}>
      <Icon className="m-[5px] size-3.5" />
      <div className="min-w-0 flex-1">
        {row.kind === 'compacted' || row.kind === 'returned' ? (
          <Fold title={title}>
            <Markdown text={row.detail ?? ''} />
          </Fold>
        ) : (
          <p className="py-0.5">
            <span className="font-medium">{title}.</span> {row.detail}{' '}
            {row.kind === 'rewound' && !undoes && (
              <button
                type="button"
                className="rounded font-medium text-accent"
                onClick={() => live.change({ rewinding: { seq: row.seq } })}
              >
                Undo
              </button>
            )}
          </p>
        )}
      </div>
    </div>
  );
}
