import { useState } from 'react';
import type { IssuedToken } from '../../shared/api/tokens.ts';
import type { Access } from '../../shared/protocol/people.ts';
import { ACCESS } from '../people/you.ts';
import { readApi } from '../session/api.ts';
import { useWorkspace } from '../session/session.ts';
import { CopyField, LoopbackNote } from '../ui/copy-field.tsx';
import { Field, LinesField, SelectField, textIn } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { SecretDialog } from '../ui/secret-dialog.tsx';
import { Tick } from '../ui/tick.tsx';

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
      {access === 'operator' && <Tick name="inherit">Inherit the conversations of an earlier token of this name</Tick>}
    </FormDialog>
  );
}

/** The one time that a token is shown. */
export function LinkDialog({ issued: { name, link }, onClose }: { issued: IssuedToken; onClose(): void }) {
  return (
    <SecretDialog title={`The link for ${name}`} onClose={onClose}>
      <p>It is shown only this once. Whoever has it can act as {name}, so send it privately.</p>
      <CopyField label="Link" value={link} />
      <LoopbackNote url={link} />
      <p>To try it yourself, use a private window: in this browser it would replace your own token.</p>
    </SecretDialog>
  );
}
