import type { Rule } from '../../shared/protocol/rules.ts';
import { NOT_BLANK } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { VERBS } from './rule-list.tsx';

interface Props {
  title: string;
  verb: string;
  workspace: string;
  rules: Pick<Rule, 'kind' | 'pattern'>[];
  onKeep(patterns: string[]): Promise<unknown>;
  onClose(): void;
}

/** Lets the owner edit the patterns of an approval that is kept for a workspace. */
export function KeepDialog({ workspace, rules, onKeep, ...dialog }: Props) {
  return (
    <FormDialog {...dialog} onSubmit={(form) => onKeep(form.getAll('pattern').map(String))}>
      <p className="text-sm text-muted">
        In <span className="text-ink wrap-anywhere">{workspace}</span>, any agent may do this without asking, until you
        remove the rule under Trust and grants. A * stands for any text.
      </p>
      {rules.map(({ kind, pattern }, place) => (
        <label key={place} className="block space-y-1 text-sm">
          <span className="font-medium">{VERBS[kind]}</span>
          <input
            name="pattern"
            defaultValue={pattern}
            required
            pattern={NOT_BLANK}
            title="It cannot be only spaces."
            autoComplete="off"
            spellCheck={false}
            className="field font-mono"
          />
        </label>
      ))}
    </FormDialog>
  );
}
