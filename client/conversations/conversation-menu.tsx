import { Ellipsis, FileJson, FileText, GitFork, Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { INPUT_LIMITS } from '../../shared/limits.ts';
import { goTo, linkTo } from '../app/route.ts';
import { forgetAttachments } from '../composer/attachments.ts';
import { forgetDraft } from '../composer/draft.ts';
import { connection } from '../session/session.ts';
import { IconButton, MenuItem } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { Field } from '../ui/field.tsx';
import { Confirm, FormDialog } from '../ui/form-dialog.tsx';
import { Popover } from '../ui/popover.tsx';
import { exportConversation, forkConversation } from './transfer.ts';

interface Props {
  conversation: string;
  title: string;
  label?: string;
}

export function ConversationMenu({ conversation, title, label = 'Conversation actions' }: Props) {
  const [dialog, setDialog] = useState<'rename' | 'delete'>();
  const close = () => setDialog(undefined);
  const save = (format: 'markdown' | 'jsonl') => () => attempt(exportConversation(conversation, title, format));
  const actions = [
    { icon: Pencil, name: 'Rename', run: () => setDialog('rename') },
    { icon: GitFork, name: 'Fork', run: () => attempt(forkConversation(conversation, title)) },
    { icon: FileText, name: 'Export as Markdown', run: save('markdown') },
    { icon: FileJson, name: 'Export as JSON Lines', run: save('jsonl') },
    { icon: Trash2, name: 'Delete', run: () => setDialog('delete') },
  ];

  const rename = (form: FormData) =>
    connection.request('rename', { conversation, title: String(form.get('title')).trim() });
  async function remove(): Promise<void> {
    await connection.request('delete', { conversation });
    forgetDraft(conversation);
    if (location.hash.startsWith(linkTo(conversation))) goTo();
    await forgetAttachments(conversation);
  }

  return (
    <>
      <Popover
        label={label}
        align="end"
        className="sm:w-52"
        button={(props) => <IconButton icon={Ellipsis} label={label} {...props} />}
      >
        {actions.map(({ icon, name, run }) => (
          <MenuItem key={name} icon={icon} data-closes onClick={run}>
            {name}
          </MenuItem>
        ))}
      </Popover>
      {dialog === 'rename' && (
        <FormDialog title="Rename conversation" onSubmit={rename} onClose={close}>
          <Field label="Title" name="title" required defaultValue={title} maxLength={INPUT_LIMITS.titleLength} />
        </FormDialog>
      )}
      {dialog === 'delete' && (
        <Confirm title="Delete this conversation?" verb="Delete for good" onConfirm={remove} onClose={close}>
          <p>
            The team stops and <span className="text-ink">{title}</span> is erased for good. The files in its workspace
            stay as they are.
          </p>
        </Confirm>
      )}
    </>
  );
}
