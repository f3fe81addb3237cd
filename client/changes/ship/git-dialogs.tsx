import { use } from 'react';
import type { Shipping } from '../../../shared/api/changes.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import type { RoundRow } from '../../../shared/transcript/rows.ts';
import { ConversationContext } from '../../conversation/context.ts';
import { Field, LinesField, textIn } from '../../ui/field.tsx';
import { Confirm, FormDialog } from '../../ui/form-dialog.tsx';
import { counted } from '../../ui/format.ts';
import { Tag } from '../../ui/marks.tsx';

export type Git = NonNullable<Shipping['git']>;

interface Props {
  git: Git;
  onSubmit(request: object): Promise<void>;
  onClose(): void;
}

/** Warns of the hooks that a commit skips or, with `onPush`, the one that a push skips. */
function SkippedHooks({ git: { hooks }, onPush = false }: Pick<Props, 'git'> & { onPush?: boolean }) {
  const names = hooks.filter((name) => (name === 'pre-push') === onPush);
  if (names.length === 0) return null;
  return (
    <p className="text-sm text-warn">
      This skips your {names.join(' and ')} {names.length > 1 ? 'hooks' : 'hook'}, which could run the team’s code
      outside the sandbox.{' '}
      {onPush ? 'To have it run, push with git yourself.' : 'Hooks do run if you ask the team to commit.'}
    </p>
  );
}

export function CommitDialog({ git, onSubmit, onClose }: Props) {
  async function commit(form: FormData): Promise<void> {
    if (!form.has('paths')) throw new Error('Tick at least one file.');
    await onSubmit({ message: form.get('message'), paths: form.getAll('paths') });
  }
  return (
    <FormDialog title="Commit" verb="Commit" onSubmit={commit} onClose={onClose}>
      <LinesField
        prose
        required
        label="Commit message"
        name="message"
        defaultValue={git.message}
        hint={`It goes on ${git.branch || 'a detached head'}, under your name. Each file goes whole, with any changes of yours.`}
      />
      <fieldset aria-label="Files" className="max-h-56 min-w-0 overflow-y-auto rounded-md border p-1 text-sm">
        {git.uncommitted.map(({ path, sensitive }) => (
          <label key={path} className="flex min-h-7 items-center gap-2 px-1.5">
            <input type="checkbox" className="shrink-0" name="paths" value={path} defaultChecked={!sensitive} />
            <bdi className="min-w-0 wrap-anywhere">{path}</bdi>
            {sensitive && <Tag tone="warn">May hold secrets</Tag>}
          </label>
        ))}
      </fieldset>
      <SkippedHooks git={git} />
    </FormDialog>
  );
}

const LeftBehind = ({ git: { uncommitted } }: Pick<Props, 'git'>) =>
  uncommitted.length > 0 && (
    <p className="text-sm text-warn">
      This leaves out the changes to {counted(uncommitted.length, 'file')} that you have not committed.
    </p>
  );

export const PushDialog = ({ git, onSubmit, onClose }: Props) => (
  <Confirm title="Push" verb="Push" look="primary" onConfirm={() => onSubmit({})} onClose={onClose}>
    <p>
      Sends {counted(git.unpushed, 'commit')} to{' '}
      <b className="font-medium text-ink">
        {git.remote}/{git.branch}
      </b>
      , at <span className="wrap-anywhere">{git.address}</span>.
    </p>
    <LeftBehind git={git} />
    <SkippedHooks git={git} onPush />
  </Confirm>
);

export function PullRequestDialog({ git, onSubmit, onClose }: Props) {
  const { state, transcript } = use(ConversationContext);
  const answer = transcript.rows.findLast(
    (row): row is RoundRow => row.type === 'round' && row.agent === LEADER && row.calls.length === 0,
  );
  const open = (form: FormData) =>
    onSubmit({
      title: form.get('title'),
      body: form.get('body'),
      base: textIn(form, 'base'),
      draft: form.has('draft'),
    });
  return (
    <FormDialog title="Open a pull request" verb="Push and open" onSubmit={open} onClose={onClose}>
      <Field label="Title" name="title" required defaultValue={state?.title} />
      <LinesField prose label="Description" name="body" defaultValue={answer?.text} />
      <Field
        label="Into branch"
        name="base"
        defaultValue={git.base}
        placeholder="The default branch"
        hint={`Your own gh opens it, from ${git.branch} at ${git.address}.`}
      />
      <label className="flex w-fit items-center gap-2 text-sm">
        <input type="checkbox" name="draft" /> As a draft
      </label>
      <LeftBehind git={git} />
      <SkippedHooks git={git} onPush />
    </FormDialog>
  );
}
