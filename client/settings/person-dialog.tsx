import { useState } from 'react';
import type { IssuedToken } from '../../shared/api/tokens.ts';
import type { Access } from '../../shared/protocol/people.ts';
import { ACCESS } from '../people/you.ts';
import { readApi } from '../session/api.ts';
import { useWorkspace } from '../session/session.ts';
import { Button } from '../ui/button.tsx';
import { CopyField, LoopbackNote } from '../ui/copy-field.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, LinesField, SelectField, textIn } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';

export function PersonDialog({ onIssued, onClose }: { onIssued(token: IssuedToken): void; onClose(): void }) {
  const [access, setAccess] = useState<Access>('viewer');
  const workspace = useWorkspace();
  async function issue(form: FormData): Promise<void> {
    const workspaces = textIn(form, 'workspaces')?.split(/\s*\n\s*/);
    const inherit = form.has('inherit');
    onIssued(await readApi('tokens', 'POST', { name: textIn(form, 'name'), access, workspaces, inherit }));
  }
  return (
    <FormDialog title="Add a person" verb="Create link" onSubmit={issue} onClose={onClose}>
      <Field label="Name" name="name" required maxLength={60} hint="Others see it beside this person’s messages." />
      <SelectField
        label="Access"
        hint={ACCESS[access].meaning}
        value={access}
        onChange={({ target }) => setAccess(target.value as Access)}
        options={Object.entries(ACCESS).map(([kind, { label }]) => [kind, label])}
      />
      {access === 'operator' && (
        <LinesField
          label="Workspaces"
          name="workspaces"
          required
          defaultValue={workspace}
          hint="Folders on Muster’s machine, one to a line."
        />
      )}
      {access === 'operator' && (
        <label className="flex items-center gap-2 text-sm">
          <input type="checkbox" name="inherit" className="size-4 accent-solid" />
          Inherit the conversations of an earlier token of this name
        </label>
      )}
    </FormDialog>
  );
}

/** The one time that a token is shown. */
export function LinkDialog({ issued: { name, link }, onClose }: { issued: IssuedToken; onClose(): void }) {
  return (
    <Dialog precious title={`The link for ${name}`} onClose={onClose}>
      <div className="space-y-3 text-sm text-muted">
        <p>It is shown only this once. Whoever has it can act as {name}, so send it privately.</p>
        <CopyField label="Link" value={link} />
        <LoopbackNote url={link} />
        <p>To try it yourself, use a private window: in this browser it would replace your own token.</p>
        <div className="flex justify-end">
          <Button look="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
