import { type ReactNode, useId, useState } from 'react';
import { ErrorText, type Options, renamed, Select } from '../ui/field.tsx';
import { useAction } from '../ui/use-action.ts';

interface Setting<Value> {
  label: string;
  hint?: string;
  value: Value;
  save(value: Value): Promise<unknown>;
}

/** One setting that is saved as soon as it changes. Its control shows the new value while that is on its way. */
function Row<Value>({
  label,
  hint,
  value,
  save,
  control,
}: Setting<Value> & {
  control(shown: Value, change: (value: Value) => void, ids: { id: string; 'aria-describedby': string }): ReactNode;
}) {
  const id = useId();
  const { busy, error, run } = useAction();
  const [wanted, setWanted] = useState(value);
  function change(next: Value): void {
    setWanted(next);
    run(() => save(next).catch((failure) => Promise.reject(renamed(failure, () => `“${label}”`))));
  }
  return (
    <div className="space-y-1">
      <div className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4">
        <label htmlFor={id} className={`justify-self-start font-medium ${hint ? '' : 'sm:row-span-2'}`}>
          {label}
        </label>
        <div className="flex sm:row-span-2">
          {control(busy ? wanted : value, change, { id, 'aria-describedby': `${id}-hint` })}
        </div>
        <p id={`${id}-hint`} className="text-muted empty:hidden max-sm:col-span-2 max-sm:mt-1">
          {hint}
        </p>
      </div>
      <ErrorText>{error}</ErrorText>
    </div>
  );
}

export const SwitchRow = ({ disabled, ...setting }: Setting<boolean> & { disabled?: boolean }) => (
  <Row
    {...setting}
    control={(on, change, ids) => (
      <button
        {...ids}
        type="button"
        role="switch"
        aria-checked={on}
        disabled={disabled}
        onClick={() => change(!on)}
        className="group grid shrink-0 place-items-center rounded-full outline-offset-2 disabled:opacity-45"
      >
        {/* Under a finger the button is larger than its track. */}
        <span className="h-5 w-9 rounded-full bg-muted/45 p-0.5 transition-colors group-aria-checked:bg-solid after:block after:size-4 after:rounded-full after:bg-on-solid after:shadow-xs after:transition-transform group-aria-checked:after:translate-x-4" />
      </button>
    )}
  />
);

export function SelectRow<Value extends string>({
  options,
  disabled,
  ...setting
}: Setting<Value> & { options: Options<Value>; disabled?: boolean }) {
  return (
    <Row
      {...setting}
      control={(value, change, ids) => (
        <Select
          {...ids}
          options={options}
          disabled={disabled}
          value={value}
          onChange={({ target }) => change(target.value as Value)}
          className="w-36 sm:w-52"
        />
      )}
    />
  );
}

/** Saved on Enter or on leaving the field. Null, for an emptied field, restores the default. */
export const NumberRow = (setting: Setting<number | null>) => (
  <Row {...setting} control={(value, change, ids) => <NumberInput {...ids} saved={value} onSave={change} />} />
);

function NumberInput({ saved, onSave, ...ids }: { saved: number | null; onSave(value: number | null): void }) {
  const [typed, setTyped] = useState<string>();
  function commit(input: HTMLInputElement): void {
    // Text that is no number reads as empty. Of any other fault, the server tells.
    if (typed === undefined || input.validity.badInput) return;
    setTyped(undefined);
    onSave(typed === '' ? null : Number(typed));
  }
  return (
    <input
      {...ids}
      type="number"
      min={1}
      value={typed ?? saved ?? ''}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={({ target }) => commit(target)}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && commit(currentTarget)}
      className="field h-8 w-28 tabular-nums invalid:border-bad"
    />
  );
}
