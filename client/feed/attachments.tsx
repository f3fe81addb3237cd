import { Paperclip } from 'lucide-react';
import { use } from 'react';
import type { Mail } from '../../shared/protocol/records.ts';
import { whyNotAttend } from '../../shared/protocol/rights.ts';
import { Pictures } from '../calls/pictures.tsx';
import { ConversationContext, useMay } from '../conversation/context.ts';
import { Button } from '../ui/button.tsx';
import { folderName } from '../ui/format.ts';

export function Attachments({ mail }: { mail: Mail }) {
  const live = use(ConversationContext);
  const opens = useMay(whyNotAttend);
  const pictures = mail.attachments?.filter((path) => /\.(png|jpe?g|gif|webp)$/i.test(path)) ?? [];
  const unseen = pictures.length - (mail.images?.length ?? 0);
  return (
    <>
      <Pictures images={mail.images} label="Attached image" />
      <div className="mb-1 flex max-w-full flex-wrap justify-end gap-1.5 empty:hidden">
        {mail.attachments?.map((path) => (
          <Button
            key={path}
            title={path}
            disabled={!opens}
            small
            className="max-w-full font-normal!"
            onClick={() => live.change({ previewed: { path } })}
          >
            <Paperclip className="size-3.5 text-muted" /> <span className="truncate">{folderName(path)}</span>
          </Button>
        ))}
      </div>
      {unseen > 0 && (
        <p className="mb-1 text-right text-xs text-warn">
          The model was not shown {unseen === 1 ? 'one image' : `${unseen} images`}, which could not be read. The team
          still has every file.
        </p>
      )}
    </>
  );
}
