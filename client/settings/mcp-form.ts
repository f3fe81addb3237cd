// An MCP server's entry as the text that people copy from its README, and back.
import type { McpEntry } from '../../shared/api-mcp.ts';
import { numberIn, textIn } from '../ui/field.tsx';

const WORD = /(?:[^\s'"]|'[^']*'|"[^"]*")+/g;
const quote = (word: string): string => (/^[^\s'"]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

export const targetOf = ({ url, command, args = [] }: McpEntry): string =>
  url ?? (command ? [command, ...args].map(quote).join(' ') : '');

export const isAddress = (target: string): boolean => /^\s*https?:\/\//i.test(target);

export const linesOf = (pairs: Record<string, string> = {}, sign: string): string =>
  Object.entries(pairs)
    .map((pair) => pair.join(sign))
    .join('\n');

export function entryIn(form: FormData, remote: boolean): McpEntry {
  const target = textIn(form, 'target') ?? '';
  const names = (field: string) =>
    textIn(form, field)
      ?.split(/[\s,]+/)
      .filter(Boolean);
  return {
    ...(remote
      ? { url: target, headers: pairsIn(form, 'headers', ':') }
      : { ...commandIn(target), env: pairsIn(form, 'env', '='), cwd: textIn(form, 'cwd') }),
    enabled: form.has('enabled') && undefined,
    timeoutSeconds: numberIn(form, 'timeoutSeconds'),
    includeTools: names('includeTools'),
    excludeTools: names('excludeTools'),
  };
}

function commandIn(line: string): Pick<McpEntry, 'command' | 'args'> {
  if (line.replace(WORD, '').trim()) throw new Error('The command has a quotation mark that is not closed.');
  const [command, ...args] = (line.match(WORD) ?? []).map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  return { command, args };
}

function pairsIn(form: FormData, field: string, sign: string): Record<string, string> | undefined {
  const lines = textIn(form, field)
    ?.split('\n')
    .filter((line) => line.trim());
  const pairs = lines?.map((line) => {
    const at = line.indexOf(sign);
    if (at < 1) throw new Error(`Each line needs a name, “${sign}” and a value.`);
    return [
      line.slice(0, at).trim(),
      line
        .slice(at + 1)
        .trim()
        .replace(/^(["'])(.*)\1$/, '$2'),
    ];
  });
  return pairs && Object.fromEntries(pairs);
}
