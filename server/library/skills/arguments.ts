// The words after `/NAME`, and the placeholders that stand for them.
import { quote } from '../../workspace/permissions/command-line.ts';
import type { Skill } from './skill.ts';

/** Splits at spaces, but not within quotes. An apostrophe within a word, as in `don't`, is only a letter. */
const splitArguments = (args: string): string[] =>
  [...args.matchAll(/((?:[^\s="']+=)?)(?:"([^"]*)"|'([^']*)')(?!\S)|\S+/g)].map(([word, option, double, single]) =>
    option === undefined ? word : option + (double ?? single),
  );

/** `$ARGUMENTS[N]`, `$N` or `$name`. Digits that go on, as in `$10`, `$1.50` or `$5k`, are a price. */
const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d)(?![.,]?\d|[a-zA-Z])|([A-Za-z_]\w*))/g;

/** The quotation mark that is open at the end of a shell script, if any. `$(` starts afresh. */
function openQuoteAfter(script: string): string | undefined {
  const open: string[] = [];
  for (const [token] of script.matchAll(/\\[^']|\$\(|["')]/gs)) {
    const inner = open.at(-1);
    if (token === inner || (token === ')' && inner === '$(')) open.pop();
    else if (inner !== "'" && (token === '$(' || token === '"' || (token === "'" && inner !== '"'))) open.push(token);
  }
  return open.at(-1);
}

/** Writes an argument so that the shell takes it as text, wherever the script has its placeholder. */
function forShell(text: string, words: string[], scriptBefore: string): string {
  const open = openQuoteAfter(scriptBefore);
  if (open === '"') return text.replace(/["$`\\]/g, '\\$&');
  return open === "'" ? text.replaceAll("'", `'\\''`) : words.map(quote).join(' ');
}

/** Fills the placeholders in the parts of one skill's or command's text. */
export function bindArguments({ body, hint, argumentNames, isCommand, file }: Skill, args: string) {
  const words = splitArguments(args);
  const placeholders = [...body.matchAll(PLACEHOLDER)].filter(([, backslash]) => !backslash);
  const takesOtherForms = body.includes('$ARGUMENTS') || argumentNames.length > 0;
  // Claude Code now counts from `$0`. Its earlier versions and opencode count from `$1`, and their files have no `$0`.
  const first = placeholders.some(([, , , digit]) => digit === '0') ? 0 : 1;
  // Most skills are prose that was written with no thought of arguments, where `$1` is a price.
  const takesNumbers = isCommand || (!takesOtherForms && (hint !== undefined || first === 0));
  // In opencode, the highest number takes all the remaining words.
  const last = /\/\.?opencode\/commands?\//.test(file)
    ? Math.max(...placeholders.map(([, , , digit]) => Number(digit ?? -1))) - first
    : undefined;
  const used = new Set<number>();

  function positionOf(index?: string, digit?: string, name = ''): number | 'all' | undefined {
    if (index) return Number(index);
    if (digit) return takesNumbers && Number(digit) - first < words.length ? Number(digit) - first : undefined;
    if (name === 'ARGUMENTS') return 'all';
    return argumentNames.includes(name) ? argumentNames.indexOf(name) : undefined;
  }

  const fillWith = (write: typeof forShell) => (template: string) =>
    template.replace(PLACEHOLDER, (written, backslash, index, digit, name, at) => {
      const position = positionOf(index, digit, name);
      if (backslash) return digit || position !== undefined ? written.slice(1) : written;
      if (position === undefined) return written;
      const from = position === 'all' ? 0 : position;
      const taken = words.slice(from, position === 'all' || position === last ? undefined : from + 1);
      for (const each of taken.keys()) used.add(from + each);
      return write(position === 'all' ? args : taken.join(' '), taken, template.slice(0, at));
    });

  return {
    inText: fillWith((text) => text),
    inShell: fillWith(forShell),
    /** Whether some of what was typed has found no place so far. */
    areLeftOver: (): boolean => words.some((_, position) => !used.has(position)),
  };
}
