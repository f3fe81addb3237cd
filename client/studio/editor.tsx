import { Folder } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { DefinitionFile, Place } from '../../shared/api/library/studio.ts';
import { readApi } from '../session/api.ts';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/field.tsx';
import { Picker } from '../ui/picker.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { useAction } from '../ui/use-action.ts';
import type { Definitions } from './definitions.ts';
import { Discard, Outdated } from './draft-controls.tsx';
import { drafts, keepDraft, settleDraft } from './drafts.ts';
import { RoleForm } from './form/role-form.tsx';
import { useRoleForm } from './form/use-role-form.ts';
import { PLACES } from './kinds.ts';
import { SourceField } from './source-field.tsx';
import { useChecked, Verdict } from './verdict.tsx';
import { WorkflowPreview } from './workflow-preview.tsx';

interface Props {
  definitions: Definitions;
  file: string;
  /** Absent for a new file. */
  saved?: DefinitionFile;
  onSaved(file: DefinitionFile): void;
  /** The file may have changed under the draft. */
  onFailed(): void;
}

export function Editor({ definitions, file, saved, onSaved, onFailed }: Props) {
  const { kind, workspace, route, reload } = definitions;
  const draft = drafts.use('byFile')[file];
  const text = draft?.text ?? saved?.text ?? '';
  const checked = useChecked(route('/check'), text, saved);
  const [place, setPlace] = useState<Place>('user');
  const { busy, error, run } = useAction();
  const version = draft?.version ?? saved?.version;
  // While it is being saved, the change that is seen in the file is this draft's own.
  const outdated = saved && !busy && version !== saved.version;

  const edit = (next: string) =>
    keepDraft(file, next === saved?.text ? undefined : { kind, workspace, text: next, version });
  const isRole = kind === 'role';
  const form = useRoleForm(isRole ? route('/form') : undefined, text, edit);
  // A narrow screen has room for one of the two.
  const [shown, show] = useState<'Form' | 'Text'>(isRole ? 'Form' : 'Text');
  const hiddenUnless = (view: typeof shown): string => (view === shown ? '' : 'max-xl:hidden');
  const savable = draft && !busy && !outdated && !form.busy && checked?.ok !== false;
  // Ctrl+S waits for a change in the form that has yet to reach the text.
  const [isSaveDue, setSaveDue] = useState(false);
  const saveIfReady = () => setSaveDue(true);
  useEffect(() => {
    if (!isSaveDue || form.busy) return;
    setSaveDue(false);
    if (savable) run(save);
  });

  async function save(): Promise<void> {
    const request = saved
      ? readApi<DefinitionFile>(route('/file', { file }), 'PUT', { text, version })
      : readApi<DefinitionFile>(route(), 'POST', { text, place });
    request.catch(onFailed);
    const next = await request.finally(reload);
    settleDraft(file, text, next);
    onSaved(next);
  }

  return (
    <>
      {outdated && (
        <Outdated
          current={saved.text}
          onKeep={() => keepDraft(file, { kind, workspace, text, version: saved.version })}
        />
      )}
      <div className="flex min-h-0 flex-1 max-xl:flex-col">
        {isRole && (
          <>
            <Tabs<typeof shown>
              label="Edit as"
              value={shown}
              tabs={[
                ['Form', 'Form'],
                ['Text', 'Text'],
              ]}
              onChange={show}
              className="grid shrink-0 grid-cols-2 border-b p-1.5 xl:hidden"
            />
            <RoleForm form={form} roles={definitions.roles} onSave={saveIfReady} className={hiddenUnless('Form')} />
          </>
        )}
        <SourceField
          text={text}
          isNew={!saved && !isRole}
          onChange={edit}
          onSave={saveIfReady}
          className={hiddenUnless('Text')}
        />
        {kind === 'workflow' && (
          <section
            aria-label="Preview"
            className="min-w-0 shrink-0 basis-2/5 overflow-auto bg-panel max-xl:border-t xl:border-l"
          >
            <WorkflowPreview text={text} />
          </section>
        )}
      </div>
      <footer className="flex shrink-0 flex-wrap items-end gap-x-4 gap-y-1 border-t px-3 py-2 lg:px-5">
        <div className="min-w-0 flex-1 basis-64 space-y-1 py-1.5">
          <Verdict checked={checked} fine={draft ? 'Valid, and not saved yet' : 'Valid'} />
          {!outdated && draft && <ErrorText>{error}</ErrorText>}
          {draft && saved && !saved.place && <p className="text-sm text-muted">Saving makes a copy of your own.</p>}
        </div>
        <div className="ml-auto flex items-center gap-1.5">
          {!saved && (
            <Picker
              icon={Folder}
              label="Available in"
              value={place}
              options={PLACES}
              onChange={(next) => setPlace(next as Place)}
            />
          )}
          {draft && <Discard file={file} />}
          <Button look="primary" disabled={!savable} onClick={() => run(save)}>
            Save
          </Button>
        </div>
      </footer>
    </>
  );
}
