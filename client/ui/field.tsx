import { ChevronRight } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId } from 'react';
import { describeFaults, type FieldFault, pathName } from '../../shared/protocol/field-faults.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';

/** As a `pattern`, because `required` takes spaces for a value. */
export const NOT_BLANK = '.*\\S.*';

interface Words {
  label: string;
  hint?: ReactNode;
}

/** A control between its label and its hint. */
function Labelled({ label, hint, control }: Words & { control(ids: { id: string }): ReactNode }) {
  const id = useId();
  const ids = { id, 'aria-describedby': hint ? `${id}-hint` : undefined };
  return (
    <div className="min-w-0 text-sm">
      <label htmlFor={id} className="mb-1 block font-medium">
        {label}
      </label>
      {control(ids)}
      {hint && (
        <p id={`${id}-hint`} className="mt-1 text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export const Field = ({ label, hint, ...input }: ComponentProps<'input'> & Words) => (
  <Labelled
    label={label}
    hint={hint}
    control={(ids) => <input {...ids} autoComplete="off" spellCheck={false} className="field h-8" {...input} />}
  />
);

/** It grows with its text, which is code unless it is `prose`. */
export function LinesField({
  label,
  hint,
  prose = false,
  ...area
}: ComponentProps<'textarea'> & Words & { prose?: boolean }) {
  const style = `field block max-h-48 min-h-14 resize-none field-sizing-content ${prose ? '' : 'code'}`;
  return (
    <Labelled
      label={label}
      hint={hint}
      control={(ids) => <textarea {...ids} spellCheck={prose} className={style} {...area} />}
    />
  );
}

export type Options<Value = string> = (readonly [value: Value, label: string])[];

export const Select = ({ options, className = '', ...props }: ComponentProps<'select'> & { options: Options }) => (
  <select className={`field h-8 truncate ${className}`} {...props}>
    {options.map(([value, label]) => (
      <option key={value} value={value}>
        {label}
      </option>
    ))}
  </select>
);

export const SelectField = ({ label, hint, ...select }: ComponentProps<typeof Select> & Words) => (
  <Labelled label={label} hint={hint} control={(ids) => <Select {...ids} {...select} />} />
);

/** Fields that most people leave alone. They are part of the form even while it is closed, so a wrong one opens it. */
export const More = ({ startsOpen, children }: { startsOpen?: boolean; children: ReactNode }) => (
  <details
    open={startsOpen}
    onInvalid={({ currentTarget }) => currentTarget.toggleAttribute('open', true)}
    className="group"
  >
    <summary className="flex w-fit list-none items-center gap-1 rounded text-sm text-muted hover:text-ink">
      More <ChevronRight className="size-3.5 transition-transform group-open:rotate-90" />
    </summary>
    <div className="mt-3 space-y-3">{children}</div>
  </details>
);

const reveal = (error: HTMLElement | null): void => void error?.scrollIntoView({ block: 'nearest' });

/** Each new error scrolls into view, with room for the buttons below it. */
export const ErrorText = ({ children }: { children?: string }) =>
  children ? (
    <p key={children} ref={reveal} role="alert" className="scroll-mt-3 scroll-mb-16 text-sm text-bad">
      {children}
    </p>
  ) : null;

/** A field of a form as text, or undefined if it is blank. */
export const textIn = (form: FormData, name: string): string | undefined =>
  String(form.get(name) ?? '').trim() || undefined;

export function numberIn(form: FormData, name: string): number | undefined {
  const text = textIn(form, name);
  return text === undefined ? undefined : Number(text);
}

/** The same failure, with each field that it tells of named by `nameOf`. */
export const renamed = (failure: unknown, nameOf: (path: FieldFault['path']) => string): unknown =>
  failure instanceof Refusal && failure.fields
    ? new Refusal(failure.code, describeFaults(failure.fields, nameOf))
    : failure;

/**
 * The same failure, with each field named by its label in `form`. A control stands for the field that has its `name`,
 * and for those that it lists in `data-fields`.
 */
export const labelled = (failure: unknown, form: HTMLFormElement): unknown =>
  renamed(failure, (path) => {
    const controls = [...form.querySelectorAll<HTMLInputElement>('input, select, textarea')];
    for (const [index, step] of path.entries()) {
      const control = controls.find(({ name, dataset }) =>
        [name, ...(dataset.fields?.split(' ') ?? [])].includes(String(step)),
      );
      const label = control?.labels?.[0]?.textContent ?? control?.getAttribute('aria-label');
      if (!label) continue;
      const inside = pathName(path.slice(index + 1).filter((part) => part && typeof part === 'string'));
      return inside ? `${inside} in “${label}”` : `“${label}”`;
    }
    return pathName(path);
  });
