import { Cpu, Settings } from 'lucide-react';
import type { LibraryView } from '../../shared/api/models.ts';
import { choosableIn } from '../../shared/client/model-names.ts';
import { goToPage } from '../app/route.ts';
import { youAreAtLeast } from '../people/you.ts';
import { useApi, useOnReturn } from '../session/use-api.ts';
import { MenuItem } from '../ui/button.tsx';
import { Chip, Option } from '../ui/chip.tsx';

interface Props {
  value?: string;
  /** What it says while nothing is chosen. */
  none: string;
  /** With this, choosing nothing is on offer. */
  onClear?(): void;
  onChange(model: string): void;
}

export function ModelChip({ value, none, onClear, onChange }: Props) {
  const { body: library, error, reload } = useApi<LibraryView>('models');
  useOnReturn(reload);
  const models = [
    ...choosableIn(library).map(({ name, hint }) => [name, hint] as const),
    ...Object.entries(library?.aliases ?? {}),
  ];
  const members = library?.memberDefault ? `, and ${library.memberDefault} for members` : '';
  return (
    <Chip icon={Cpu} label="Model" value={value ?? none} marked={Boolean(value)}>
      {onClear && (
        <Option chosen={!value} hint={error ?? `${library?.default ?? ''}${members}`} onClick={onClear}>
          {none}
        </Option>
      )}
      {models.map(([name, hint]) => (
        <Option key={name} chosen={name === value} hint={hint} onClick={() => onChange(name)}>
          {name}
        </Option>
      ))}
      {youAreAtLeast('owner') && (
        <div className="mt-1 border-t pt-1">
          <MenuItem icon={Settings} onClick={() => goToPage('settings', 'models')}>
            Manage models
          </MenuItem>
        </div>
      )}
    </Chip>
  );
}
