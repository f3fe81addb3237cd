import { Copy, Ellipsis, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { DefinitionFile } from '../../shared/api/library/studio.ts';
import { callApi, readApi } from '../session/api.ts';
import { IconButton, MenuItem } from '../ui/button.tsx';
import { Field, SelectField } from '../ui/field.tsx';
import { Confirm, FormDialog } from '../ui/form-dialog.tsx';
import { Popover } from '../ui/popover.tsx';
import type { Definitions } from './definitions.ts';
import { keepDraft } from './drafts.ts';
import { PLACES } from './kinds.ts';

const ERASED_TOO = {
  role: 'So are its knowledge documents, unless it is a copy whose original then takes over.',
  skill: 'So are the other files in its folder, and its guards unless another skill has its name.',
  workflow: 'So are the other files in its folder.',
};

interface Props {
  definitions: Definitions;
  name: string;
  saved: DefinitionFile;
  onOpen(file: string): void;
}

export function FileMenu({ definitions: { kind, route, reload }, name, saved: { file, place }, onOpen }: Props) {
  const [dialog, setDialog] = useState<'duplicate' | 'delete'>();
  const close = () => setDialog(undefined);

  async function duplicate(form: FormData): Promise<void> {
    const copy = await readApi<DefinitionFile>(route('/duplicate'), 'POST', { file, ...Object.fromEntries(form) });
    await reload();
    onOpen(copy.file);
  }

  async function remove(): Promise<void> {
    await callApi(route('/file', { file }), 'DELETE');
    keepDraft(file);
    await reload();
    onOpen('');
  }

  return (
    <>
      <Popover
        label="File actions"
        align="end"
        className="sm:w-44"
        button={(props) => <IconButton icon={Ellipsis} label="File actions" {...props} />}
      >
        <MenuItem icon={Copy} data-closes onClick={() => setDialog('duplicate')}>
          Duplicate…
        </MenuItem>
        {place && (
          <MenuItem icon={Trash2} data-closes onClick={() => setDialog('delete')}>
            Delete…
          </MenuItem>
        )}
      </Popover>
      {dialog === 'duplicate' && (
        <FormDialog title={`Duplicate ${name}`} verb="Duplicate" onSubmit={duplicate} onClose={close}>
          <Field label="Name" name="name" required maxLength={100} defaultValue={`${name}-copy`} />
          <SelectField label="Available in" name="place" options={PLACES} />
        </FormDialog>
      )}
      {dialog === 'delete' && (
        <Confirm title={`Delete this ${kind}?`} verb="Delete for good" onConfirm={remove} onClose={close}>
          <p>
            The file of <span className="text-ink">{name}</span> is erased for good. {ERASED_TOO[kind]}
          </p>
        </Confirm>
      )}
    </>
  );
}
