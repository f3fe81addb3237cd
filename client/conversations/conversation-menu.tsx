import { Ellipsis, FileJson, FileText, GitFork, Lock, Pencil, Share2, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Listing } from '../../shared/api/conversations.ts';
import { INPUT_LIMITS } from '../../shared/protocol/limits.ts';
import { whyNotManage, whyNotSteer } from '../../shared/protocol/rights.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { goTo, linkTo } from '../app/route.ts';
import { forgetComments } from '../changes/comments.ts';
import { forgetFiles } from '../composer/kept-files.ts';
import { forgetWords } from '../composer/kept-words.ts';
import { isInYourCare, you, youAreAtLeast } from '../people/you.ts';
import { connection } from '../session/session.ts';
import { IconButton, MenuItem } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import { Field } from '../ui/field.tsx';
import { Confirm, FormDialog } from '../ui/form-dialog.tsx';
import { Popover } from '../ui/popover.tsx';
import { titleOf } from './title.ts';
import { exportConversation, forkConversation } from './transfer.ts';

interface Props {
  conversation: string;
  about: Listing | TeamState;
  label?: string;
}

export function ConversationMenu({ conversation, about, label = 'Conversation actions' }: Props) {
  const title = titleOf(about);
  const [dialog, setDialog] = useState<'rename' | 'share' | 'delete'>();
  const close = () => setDialog(undefined);
  const save = (format: 'markdown' | 'jsonl') => () => attempt(exportConversation(conversation, title, format));
  const share = (shared: boolean) => connection.request('share', { conversation, shared });
  const manages = !whyNotManage(you(), about);
  // Whether someone but an owner may steer takes the whole state to tell, which the list does not have.
  const renames = 'agents' in about ? !whyNotSteer(you(), about) : youAreAtLeast('owner');
  const actions = [
    renames && { icon: Pencil, name: 'Rename', run: () => setDialog('rename') },
    manages &&
      (about.shared
        ? { icon: Lock, name: 'Stop sharing', run: () => attempt(share(false)) }
        : { icon: Share2, name: 'Share', run: () => setDialog('share') }),
    isInYourCare(about) && { icon: GitFork, name: 'Fork', run: () => attempt(forkConversation(conversation, title)) },
    { icon: FileText, name: 'Export as Markdown', run: save('markdown') },
    { icon: FileJson, name: 'Export as JSON Lines', run: save('jsonl') },
    manages && { icon: Trash2, name: 'Delete', run: () => setDialog('delete') },
  ].filter((action) => action !== false);

  const rename = (form: FormData) =>
    connection.request('rename', { conversation, title: String(form.get('title')).trim() });
  async function remove(): Promise<void> {
    await connection.request('delete', { conversation });
    forgetWords(conversation);
    forgetComments(conversation);
    if (location.hash.startsWith(linkTo(conversation))) goTo();
    await forgetFiles(conversation);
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
      {dialog === 'share' && (
        <Confirm
          title="Share this conversation?"
          verb="Share with everyone"
          look="primary"
          onConfirm={() => share(true)}
          onClose={close}
        >
          <p>
            Everyone with a token can then read all of <span className="text-ink">{title}</span>, with its changes and
            whatever its agents have read. Operators who have its workspace can also steer it.
          </p>
        </Confirm>
      )}
      {dialog === 'delete' && (
        <Confirm title="Delete this conversation?" verb="Delete for good" onConfirm={remove} onClose={close}>
          <p>
            The team stops and <span className="text-ink">{title}</span> is erased for good. The files in its workspace
            stay as they are.
          </p>
          {'agents' in about && about.branch && (
            <p>
              Its branch stays too, and so does its checkout if that has work that is neither committed nor applied.
            </p>
          )}
        </Confirm>
      )}
    </>
  );
}
