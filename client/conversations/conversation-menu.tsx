import { Ellipsis, FileJson, FileText, Pencil, Trash2 } from 'lucide-react';
import { useId, useState } from 'react';
import { INPUT_LIMITS } from '../../shared/limits.ts';
import { goTo } from '../app/route.ts';
import { forgetDraft } from '../composer/draft.ts';
import { connection } from '../session/session.ts';
import { Button, IconButton, MenuItem } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { attempt } from '../ui/failure.tsx';
import { exportConversation } from './transfer.ts';

export function ConversationMenu({ conversation, title }: { conversation: string; title: string }) {
  const menu = useId();
  const [dialog, setDialog] = useState<'rename' | 'delete'>();
  const close = () => setDialog(undefined);
  const closesMenu = { popoverTarget: menu, popoverTargetAction: 'hide' } as const;

  function rename(form: FormData): void {
    close();
    attempt(connection.request('rename', { conversation, title: String(form.get('title')).trim() }));
  }
  async function remove(): Promise<void> {
    close();
    await connection.request('delete', { conversation });
    forgetDraft(conversation);
    goTo();
  }

  return (
    <>
      <IconButton icon={Ellipsis} label="Conversation actions" popoverTarget={menu} />
      <div
        id={menu}
        popover="auto"
        className="top-11 right-3 left-auto w-52 rounded-lg border bg-raised p-1 text-ink shadow-lg xl:right-79"
      >
        <MenuItem icon={Pencil} {...closesMenu} onClick={() => setDialog('rename')}>
          Rename
        </MenuItem>
        <MenuItem
          icon={FileText}
          {...closesMenu}
          onClick={() => attempt(exportConversation(conversation, title, 'markdown'))}
        >
          Export as Markdown
        </MenuItem>
        <MenuItem
          icon={FileJson}
          {...closesMenu}
          onClick={() => attempt(exportConversation(conversation, title, 'jsonl'))}
        >
          Export as JSON Lines
        </MenuItem>
        <MenuItem icon={Trash2} {...closesMenu} onClick={() => setDialog('delete')}>
          Delete
        </MenuItem>
      </div>
      {dialog === 'rename' && (
        <Dialog title="Rename conversation" onClose={close}>
          <form action={rename} className="flex gap-2">
            <input
              name="title"
              aria-label="Title"
              required
              defaultValue={title}
              maxLength={INPUT_LIMITS.titleLength}
              className="field"
            />
            <Button type="submit" look="primary">
              Save
            </Button>
          </form>
        </Dialog>
      )}
      {dialog === 'delete' && (
        <Dialog title="Delete this conversation?" onClose={close}>
          <p className="text-muted">
            The team stops and <span className="text-ink">{title}</span> is erased for good.
          </p>
          <div className="mt-4 flex justify-end gap-2">
            <Button onClick={close}>Cancel</Button>
            <Button look="danger" onClick={() => attempt(remove())}>
              Delete for good
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
