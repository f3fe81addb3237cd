import { useEffect, useRef, useState } from 'react';
import type { RoleChange, RoleForm } from '../../../shared/api/library/role-form.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { readApi } from '../../session/api.ts';
import { useApi } from '../../session/use-api.ts';

export type Values = NonNullable<RoleForm['values']>;
export type Form = ReturnType<typeof useRoleForm>;

/** Short, because the form is disabled until it has caught up with the text. */
const READ_AFTER_MS = 40;

function withChange(values: Values, change: RoleChange): Values {
  if (!('on' in change)) return { ...values, [change.field]: change.value };
  const others = values[change.field].filter((item) => item !== change.item);
  return { ...values, [change.field]: change.on ? [...others, change.item] : others };
}

/** Of two values for one field, the later says all. */
const replaces = (later: RoleChange, earlier: RoleChange): boolean => 'value' in later && later.field === earlier.field;

/**
 * The fields of a role's `text`. The server, which knows every form of role file, reads them and writes each change
 * into the text. A change shows at once, while it waits for that.
 */
export function useRoleForm(route: string | undefined, text: string, onText: (text: string) => void) {
  const [waiting, setWaiting] = useState<RoleChange[]>([]);
  /** The answer to the last change, and the fields as they were typed, since the file has no trailing spaces. */
  const [written, setWritten] = useState<RoleForm>();
  const isWritten = written?.text === text;
  const read = useApi<RoleForm>(route, READ_AFTER_MS, { text });
  const known = isWritten ? written : read.body;

  const latest = useRef({ text, onText, queue: [] as RoleChange[] }).current;
  useEffect(() => void Object.assign(latest, { text, onText }));

  // It runs to its end even if the user opens another file.
  async function writeAll(path: string, shown: Values): Promise<void> {
    let values = shown;
    for (let change = latest.queue[0]; change; change = latest.queue[0]) {
      const sent = latest.text;
      const answer = await readApi<RoleForm>(path, 'POST', { text: sent, change }).catch(
        (error): RoleForm => ({ text: sent, values, fault: `That change was not made. ${messageOf(error)}` }),
      );
      // The text was typed in meanwhile, so the change is made again on top of that.
      if (latest.text !== sent) continue;
      const typed = answer.fault ? values : withChange(values, change);
      values = { ...(answer.values ?? values), name: typed.name, description: typed.description };
      latest.text = answer.text;
      latest.onText(answer.text);
      latest.queue = latest.queue.slice(1);
      setWritten({ ...answer, values: answer.values && values });
      setWaiting(latest.queue);
    }
  }

  function change(next: RoleChange): void {
    const [underWay, ...queued] = latest.queue;
    latest.queue = underWay ? [underWay, ...queued.filter((one) => !replaces(next, one)), next] : [next];
    setWaiting(latest.queue);
    if (!underWay && route && known?.values) void writeAll(route, known.values);
  }

  return {
    values: known?.values && waiting.reduce(withChange, known.values),
    fault: known?.fault ?? read.error,
    /** The text lacks a change that the form shows. */
    busy: waiting.length > 0,
    /** The form lacks a change that the text has. */
    behind: known?.text !== text && waiting.length === 0,
    change,
  };
}
