import { Shield, ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { MODES } from '../../shared/api/modes.ts';
import type { PermissionMode } from '../../shared/protocol/names.ts';
import { modesFor } from '../../shared/protocol/rights.ts';
import { you } from '../people/you.ts';
import { Chip, Option } from '../ui/chip.tsx';
import { PopoverHeading } from '../ui/popover.tsx';

interface Props {
  mode: PermissionMode;
  onChange(mode: PermissionMode): void;
  terse?: boolean;
  /** More for its panel. */
  children?: ReactNode;
}

export function ModeChip({ mode, onChange, terse, children }: Props) {
  const free = mode === 'unrestricted';
  return (
    <Chip
      icon={free ? ShieldAlert : Shield}
      label="Permission mode"
      value={MODES[mode].label}
      risky={free}
      terse={terse}
    >
      <PopoverHeading>What the team may do</PopoverHeading>
      {modesFor(you()).map((other) => (
        <Option key={other} chosen={other === mode} hint={MODES[other].meaning} onClick={() => onChange(other)}>
          {MODES[other].label}
        </Option>
      ))}
      {children}
    </Chip>
  );
}
