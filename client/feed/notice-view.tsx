import {
  ArrowRightLeft,
  CircleAlert,
  CircleCheck,
  CircleHelp,
  CirclePause,
  CirclePlay,
  CircleX,
  ClipboardCheck,
  ClipboardList,
  CornerUpLeft,
  Cpu,
  Flag,
  FoldVertical,
  GitFork,
  History,
  Lock,
  LogOut,
  type LucideIcon,
  RotateCw,
  Share2,
  ShieldAlert,
  ShieldCheck,
  Square,
  Target,
  UserMinus,
  Webhook,
  Workflow,
} from 'lucide-react';
import { use } from 'react';
import { whyNotRewind, whyNotSeeRewound } from '../../shared/protocol/rights.ts';
import { type NoticeRow, noticeTitle } from '../../shared/transcript/rows.ts';
import { screenText } from '../../shared/transcript/screen-text.ts';
import { ConversationContext, useIsFound, useLive, useMay } from '../conversation/context.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { isYou, personName, retold } from '../people/you.ts';
import { isUndo } from '../rewind/undo.ts';
import { useDisplayName } from '../team/naming.tsx';
import { Clamp } from '../ui/clamp.tsx';
import { Fold } from '../ui/fold.tsx';
import { Tag } from '../ui/marks.tsx';

/** How the detail is shown: after the title, as evidence under it, or folded away as prose or as a command's output. */
type Form = 'line' | 'evidence' | 'prose' | 'output';

const LOOKS: Record<Exclude<NoticeRow['kind'], 'stage'>, [icon: LucideIcon, form: Form, colour?: string]> = {
  paused: [CirclePause, 'line'],
  resumed: [CirclePlay, 'line'],
  recovered: [RotateCw, 'line'],
  reloaded: [RotateCw, 'line'],
  rewound: [History, 'line'],
  copied: [GitFork, 'line'],
  shared: [Share2, 'line'],
  unshared: [Lock, 'line'],
  approved: [CircleCheck, 'line'],
  refused: [CircleX, 'line'],
  switched: [Cpu, 'line'],
  returned: [CornerUpLeft, 'prose'],
  stopped: [Square, 'line'],
  failed: [CircleAlert, 'line', 'text-bad'],
  dismissed: [UserMinus, 'line'],
  compacted: [FoldVertical, 'prose'],
  checked: [CircleCheck, 'output', 'text-good'],
  unchecked: [CircleX, 'output', 'text-bad'],
  'check changed': [ClipboardCheck, 'output'],
  'check dropped': [ClipboardCheck, 'line'],
  passed: [CircleCheck, 'evidence', 'text-good'],
  rejected: [CircleX, 'evidence', 'text-warn'],
  undecided: [CircleHelp, 'evidence', 'text-warn'],
  cleared: [ShieldCheck, 'prose'],
  caught: [ShieldAlert, 'evidence', 'text-warn'],
  'hook blocked': [Webhook, 'output', 'text-warn'],
  'hook asked': [Webhook, 'output'],
  'hook allowed': [Webhook, 'output'],
  'hook changed': [Webhook, 'output'],
  'hook informed': [Webhook, 'output'],
  'hook said': [Webhook, 'output', 'text-accent'],
  'hook stopped': [Webhook, 'output', 'text-warn'],
  'hook failed': [Webhook, 'output', 'text-bad'],
  planned: [ClipboardCheck, 'line'],
  handoff: [ArrowRightLeft, 'line'],
  reported: [ClipboardList, 'evidence'],
  'workflow running': [Workflow, 'evidence', 'text-accent'],
  'workflow done': [Flag, 'line', 'text-good'],
  'workflow failed': [CircleAlert, 'evidence', 'text-bad'],
  'workflow left': [LogOut, 'line'],
  'goal active': [Target, 'evidence', 'text-accent'],
  'goal met': [Target, 'evidence', 'text-good'],
  'goal blocked': [Target, 'evidence', 'text-warn'],
  'goal dropped': [Target, 'line'],
};

const SHOWN_OPEN: NoticeRow['kind'][] = ['unchecked', 'hook blocked', 'hook said', 'hook failed'];

export function NoticeView({ row }: { row: NoticeRow }) {
  const displayName = useDisplayName();
  const live = use(ConversationContext);
  const mayUndo = useMay((person, state) => whyNotRewind(person, state) ?? whyNotSeeRewound(person, state));
  const found = useIsFound(row.detail);
  const { kind, detail = '' } = row;
  // Until the page with the workflow's start is loaded, a row knows its node only by id.
  const isOfNode = !live.transcript.workflow && (kind === 'stage' || kind === 'reported');
  const node = isOfNode ? live.state?.workflow?.definition.nodes.find(({ id }) => id === row.subject) : undefined;
  const undoes = isUndo(live.state?.rewinds ?? [], row.seq);
  const title = undoes
    ? 'The rewind was undone'
    : noticeTitle({ ...row, agent: row.agent && displayName(row.agent), subject: node?.name ?? row.subject });
  if (kind === 'stage') return <StageHeading name={title} goal={detail} />;

  const [Icon, form, colour = 'text-muted'] = LOOKS[kind];
  // On a touch screen a fold's line is as tall as a finger, with its words in the middle.
  const besideFold = form === 'prose' || form === 'output' ? 'pointer-coarse:mt-[15px]' : '';
  return (
    <div className="flex gap-2.5 text-sm">
      <Icon className={`m-[5px] size-3.5 ${besideFold} ${colour}`} />
      <div className="min-w-0 flex-1">
        {form === 'line' && (
          <p className={`py-0.5 ${colour}`}>
            <Line title={title} row={row} />{' '}
            {kind === 'rewound' && mayUndo && (
              <button
                type="button"
                className="rounded font-medium text-accent pointer-coarse:-my-3"
                onClick={() => live.change({ rewinding: { seq: row.seq } })}
              >
                {undoes ? 'Redo' : 'Undo'}
              </button>
            )}
          </p>
        )}
        {form === 'evidence' && (
          <>
            <p className={`py-0.5 font-medium ${colour}`}>{title}</p>
            <Clamp height={112}>
              <Markdown text={detail} />
            </Clamp>
          </>
        )}
        {form === 'prose' && (
          <Fold title={title} startsOpen={found}>
            <Markdown text={detail} />
          </Fold>
        )}
        {form === 'output' && (
          <Fold title={title} startsOpen={found || SHOWN_OPEN.includes(kind)}>
            <div className="code rounded-lg border bg-panel px-3 py-1.5 text-muted">
              <Clamp>{screenText(detail)}</Clamp>
            </div>
          </Fold>
        )}
      </div>
    </div>
  );
}

function Line({ title, row: { kind, detail = '', person } }: { title: string; row: NoticeRow }) {
  const { state } = use(ConversationContext);
  const [head, rest] = [title, detail].map((words) => retold(words, state, person));
  // While the pause lasts, its card gives the reason.
  const onCard = useLive((live) => kind === 'paused' && !person && live.state?.paused === detail);
  return (
    <>
      <span className="font-medium">{head}.</span> {!onCard && rest}{' '}
      {person && !isYou(person) && rest === detail && <Tag>{personName(person)}</Tag>}
    </>
  );
}

function StageHeading({ name, goal }: { name: string; goal: string }) {
  return (
    <div className="flex items-center gap-2.5 pt-2 text-sm">
      <h2 className="max-w-2/3 shrink-0 truncate rounded-full bg-accent/10 px-2.5 py-0.5 font-medium text-accent">
        {name}
      </h2>
      <p title={goal} className="truncate text-muted empty:hidden">
        {goal}
      </p>
      <hr className="min-w-4 flex-1" />
    </div>
  );
}
