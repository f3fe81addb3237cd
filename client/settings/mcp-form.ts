// An MCP server's entry as the text that people copy from its README, and back.
import type { McpEntry } from '../../shared/api/mcp.ts';
import { numberIn, textIn } from '../ui/field.tsx';

const WORD = /(?:[^\s'"]|'[^']*'|"[^"]*")+/g;
const quote = (word: string): string => (/^[^\s'"]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

export const targetOf = ({ url, command, args = [] }: McpEntry): string =>
  url ?? (command ? [command, ...args].map(quote).join(' ') : '');

export const isAddress = (target: string): boolean => /^\s*https?:\/\//i.test(target);

const PAIRS = {
  env: { label: 'Environment', sign: '=' },
  headers: { label: 'Headers', sign: ': ' },
};

export const linesOf = (entry: McpEntry, field: keyof typeof PAIRS): string =>
  Object.entries(entry[field] ?? {})
    .map((pair) => pair.join(PAIRS[field].sign))
    .join('\n');

/**
 * Text cannot hold every entry exactly, so a field whose text is unchanged keeps its saved value. A control drops or
 * rewrites the line breaks in its text.
 */
const shows = (form: FormData, field: string, text = ''): boolean =>
  String(form.get(field)).replace(/[\r\n]/g, '') === text.replace(/[\r\n]/g, '');

const pairsOrSaved = (form: FormData, field: keyof typeof PAIRS, saved: McpEntry) =>
  shows(form, field, linesOf(saved, field)) ? saved[field] : pairsIn(form, field);

/** From the fields `target`, which has that `label`, and `env`. */
export function programIn(form: FormData, label: string, saved: McpEntry): Pick<McpEntry, 'command' | 'args' | 'env'> {
  const { command, args, variables } = shows(form, 'target', targetOf(saved))
    ? { ...saved, variables: undefined }
    : commandIn(textIn(form, 'target') ?? '', label);
  const env = pairsOrSaved(form, 'env', saved);
  return { command, args, env: variables ? { ...env, ...variables } : env };
}

export function entryIn(form: FormData, remote: boolean, saved: McpEntry): McpEntry {
  const target = textIn(form, 'target') ?? '';
  const names = (field: 'includeTools' | 'excludeTools') =>
    shows(form, field, saved[field]?.join(', '))
      ? saved[field]
      : textIn(form, field)
          ?.split(/[\s,]+/)
          .filter(Boolean);
  const local = (): McpEntry => ({ ...programIn(form, 'Command or address', saved), cwd: textIn(form, 'cwd') });
  const oauth = { ...saved.oauth, clientId: textIn(form, 'clientId'), clientSecret: textIn(form, 'clientSecret') };
  return {
    ...(remote === (saved.url !== undefined) && saved),
    ...(remote
      ? {
          url: target,
          headers: pairsOrSaved(form, 'headers', saved),
          oauth: Object.values(oauth).some(Boolean) ? oauth : undefined,
        }
      : local()),
    enabled: form.has('enabled') && undefined,
    timeoutSeconds: numberIn(form, 'timeoutSeconds'),
    includeTools: names('includeTools'),
    excludeTools: names('excludeTools'),
  };
}

/** As in a shell, words such as `NAME=value` before the command are its variables. */
function commandIn(line: string, label: string) {
  if (/^(\{|"[^"]*"\s*:)/.test(line))
    throw new Error(`“${label}” takes a command line, not JSON. Write its "command", and then its "args".`);
  if (line.replace(WORD, '').trim())
    throw new Error(`“${label}” has a quotation mark that is not closed. Close or remove it.`);
  const words = (line.match(WORD) ?? []).map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  const start = Math.max(
    0,
    words.findIndex((word) => !/^\w+=/.test(word)),
  );
  const [command, ...args] = words.slice(start);
  const pairs = words.slice(0, start).map((word) => word.split(/=(.*)/s));
  return { command, args, variables: start > 0 ? (Object.fromEntries(pairs) as McpEntry['env']) : undefined };
}

function pairsIn(form: FormData, field: keyof typeof PAIRS): Record<string, string> | undefined {
  const { label, sign } = PAIRS[field];
  const lines = textIn(form, field)
    ?.split('\n')
    .filter((line) => line.trim());
  const pairs = lines?.map((line) => {
    const at = line.indexOf(sign.trim());
    if (at < 1) throw new Error(`Each line of “${label}” must have the form NAME${sign}value.`);
    return [
      line
        .slice(0, at)
        .replace(/^\s*export /, '')
        .trim(),
      line
        .slice(at + 1)
        .trim()
        .replace(/^(["'])(.*)\1$/, '$2'),
    ];
  });
  return pairs && Object.fromEntries(pairs);
}
