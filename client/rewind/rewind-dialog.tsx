import { TriangleAlert } from 'lucide-react';
import { use, useState } from 'react';
import type { Changes } from '../../shared/api/changes.ts';
import type { ReplyTo } from '../../shared/protocol/commands.ts';
import { whyNotRewind, whyNotSeeRewound } from '../../shared/protocol/rights.ts';
import { isWithin, rewoundSpans } from '../../shared/state/rewinds.ts';
import { headline } from '../../shared/util/text.ts';
import { ConversationContext, useMay } from '../conversation/context.ts';
import type { LiveConversation } from '../conversation/live-conversation.ts';
import { useFresh } from '../conversation/use-fresh.ts';
import { connection } from '../session/session.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { counted } from '../ui/format.ts';
import { Spinner } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { Files } from './files.tsx';
import { LaterWork } from './later-work.tsx';
import { isUndo } from './undo.ts';

/** The preview of going back to just before a message of the user's or, with no `message`, before a rewind. */
export default function RewindDialog({ seq, message }: NonNullable<LiveConversation['rewinding']>) {
  const live = use(ConversationContext);
  const preview = useFresh<Changes>(`changes?seq=${seq}`);
  const [overwrite, setOverwrite] = useState<string[]>([]);
  const { busy, error: failure, run } = useAction();
  const [surprises, setSurprises] = useState<string[]>();
  const close = () => live.change({ rewinding: undefined });
  const { files = [], unrestorable = [] } = preview.body ?? {};
  const contested = files.filter((file) => file.contested);
  const rewinds = live.state?.rewinds ?? [];
  const isTooLate = !busy && isWithin(rewoundSpans(rewinds), seq);
  const error = isTooLate ? 'The conversation has just been rewound to before this.' : (failure ?? preview.error);
  const mayOverwrite = useMay((person, state) =>
    whyNotRewind(
      person,
      state,
      contested.map(({ path }) => path),
    ),
  );
  const mayUndo = useMay(whyNotSeeRewound);
  const reversal = isUndo(rewinds, seq) ? 'Redo' : 'Undo';
  const running = live.state?.agents.flatMap(({ jobs }) => jobs).length ?? 0;
  const choose = (path: string, chosen: boolean) =>
    setOverwrite(chosen ? [...overwrite, path] : overwrite.filter((other) => other !== path));

  function finish(report: ReplyTo<'rewind'>): void {
    live.change({
      mark: undefined,
      filter: undefined,
      ...(message && { draftRequest: { ...message, rewound: seq } }),
    });
    // The workspace can change between the preview and the rewind.
    const unforeseen = [
      ...report.kept
        .filter((path) => !contested.some((file) => file.path === path))
        .map((path) => `${path} was kept, because someone else may have changed it.`),
      ...report.unrestorable.filter((sentence) => !unrestorable.includes(sentence)),
    ];
    if (unforeseen.length > 0) setSurprises(unforeseen);
    else close();
  }
  const rewind = () => run(() => connection.request('rewind', { conversation: live.id, seq, overwrite }).then(finish));

  if (surprises)
    return (
      <Dialog title="Rewound, but not everything" onClose={close}>
        <Losses sentences={surprises} />
      </Dialog>
    );
  return (
    <Dialog title={message ? 'Rewind to before this message?' : `${reversal} the rewind?`} onClose={close}>
      <div className="space-y-3 text-sm">
        {message && <p className="line-clamp-2 border-l-2 pl-3">{headline(message.text, 300)}</p>}
        <p className="text-muted">
          {message
            ? `The team stops and forgets all that followed, and the message returns to the composer.${mayUndo ? ' You can undo this.' : ''}`
            : `The team and its files return to how they stood before the rewind${reversal === 'Redo' ? ' was undone' : ''}.`}
          {running > 0 && ` This ends ${counted(running, 'background command')} for good.`}
        </p>
        {!mayUndo && (
          <Banner icon={TriangleAlert} tone="warn">
            You cannot undo this, or see what was rewound. Only the conversation's creator or an owner can.
          </Banner>
        )}
        {!message && <LaterWork seq={seq} />}
        {preview.body && files.length === 0 && <p className="text-muted">No file changes.</p>}
        <Files title="Goes back" files={files.filter((file) => !file.contested)} seq={seq} />
        <Files
          title={`Someone else may have changed these, so they stay${mayOverwrite ? ' unless you choose' : ''}`}
          files={contested}
          seq={seq}
          overwrite={overwrite}
          onChoose={mayOverwrite ? choose : undefined}
        />
        {unrestorable.length > 0 && <Losses sentences={unrestorable} />}
        {error && (
          <Banner icon={TriangleAlert} tone="bad">
            {error}
          </Banner>
        )}
      </div>
      <div className="mt-4 flex items-center justify-end gap-2">
        {(busy || (!preview.body && !error)) && <Spinner />}
        <Button onClick={close}>Cancel</Button>
        <Button look="primary" disabled={busy || isTooLate || !preview.body} onClick={rewind}>
          {message ? 'Rewind' : `${reversal} rewind`}
        </Button>
      </div>
    </Dialog>
  );
}

const Losses = ({ sentences }: { sentences: string[] }) => (
  <Banner icon={TriangleAlert} tone="warn">
    <p className="font-medium">Cannot be restored</p>
    {sentences.map((sentence) => (
      <p key={sentence} className="mt-0.5 text-muted">
        {sentence}
      </p>
    ))}
  </Banner>
);
