import { type KeyboardEvent, memo } from 'react';

interface Props {
  text: string;
  isNew: boolean;
  onChange(text: string): void;
  onSave(): void;
  className?: string;
}

/** Both layers must break their lines at the same places. */
const LAYER = 'code py-4 pr-5 pl-12 text-sm leading-6 pointer-coarse:text-[1rem]';

const focus = (field: HTMLElement | null): void => field?.focus();

/** Ctrl+S and ⌘S. */
export const onSaveKey =
  (save: () => void) =>
  (event: KeyboardEvent): void => {
    if (event.key !== 's' || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    save();
  };

/** An ordinary text area, unseen, over a copy of its text that has colours and line numbers. */
export function SourceField({ text, isNew, onChange, onSave, className = '' }: Props) {
  const lines = text.split(/\r\n?|\n/);
  const headerEnd = lines.findIndex((line, index) => index > 0 && line.trim() === '---');
  return (
    <div className={`min-h-0 min-w-0 flex-1 overflow-y-auto ${className}`}>
      <div className="relative min-h-full">
        <div aria-hidden className={`${LAYER} [counter-reset:line]`}>
          {lines.map((line, index) => (
            <Line key={index} text={line} inHeader={index <= headerEnd} />
          ))}
        </div>
        <textarea
          aria-label="File text"
          ref={isNew ? focus : undefined}
          spellCheck={false}
          autoCapitalize="off"
          autoCorrect="off"
          value={text}
          onChange={({ target }) => onChange(target.value)}
          onKeyDown={onSaveKey(onSave)}
          className={`${LAYER} absolute inset-0 size-full resize-none overflow-hidden text-transparent caret-ink outline-none selection:bg-accent/25`}
        />
      </div>
    </div>
  );
}

const NUMBERED =
  'min-h-6 [counter-increment:line] before:absolute before:left-0 before:w-8 before:text-right before:text-xs before:leading-6 before:text-muted/70 before:content-[counter(line)]';

const Line = memo(({ text, inHeader }: { text: string; inHeader: boolean }) => {
  const mark = text.match(inHeader ? /^[\s-]*[\w-]+:(?= |$)/ : /^#+ .*/)?.[0] ?? '';
  return (
    <div className={`${NUMBERED} ${text === '---' ? 'text-muted' : ''}`}>
      <span className="text-accent">{mark}</span>
      {text.slice(mark.length)}
    </div>
  );
});
