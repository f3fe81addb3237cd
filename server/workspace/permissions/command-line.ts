// Takes a command line apart, so that rules judge each program in it and not its text.
import { basename } from 'node:path';
import { type Command, parse, type Redirection, type SyntaxNode, type Word } from 'unbash';

export interface SimpleCommand {
  /** Its words, up to the first whose value only the shell knows. */
  words: string[];
  /** Unknown words may follow `words`. */
  open: boolean;
  /** `words` say all that it does. Only such a command can match a rule that allows. */
  plain: boolean;
}

const ANYTHING: SimpleCommand = { words: [], open: true, plain: false };
/** Stands for syntax that runs no program but changes what others do, such as a function or a loop's variable. */
const SIDE_EFFECT: SimpleCommand = { words: [], open: false, plain: false };
const SIDE_EFFECTS = new Set('For ArithmeticFor Select Case Function Coproc TestCommand ArithmeticCommand'.split(' '));

const SHELL = /^((ba|da|z|k|c|tc|fi|a)?sh|source|\.)$/;
const INTERPRETER = /^(node|deno|bun|tsx|python[\d.]*|ruby|perl|php|lua|pwsh|[gm]?awk|osascript)$/;
export const WRAPPER =
  /^(env|sudo|doas|command|builtin|exec|nohup|nice|setsid|stdbuf|time|timeout|xargs|watch|find|busybox)$/;

export const isInterpreter = (program: string): boolean =>
  [SHELL, INTERPRETER].some((names) => names.test(basename(program)));

export const quote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;

function isLiteral({ text, parts = [] }: Word): boolean {
  return (
    !/(^|[=:])~/.test(text) &&
    parts.every(({ type, ...part }) =>
      type === 'DoubleQuoted' && 'parts' in part
        ? part.parts?.every((inner) => inner.type === 'Literal')
        : type === 'Literal' || type === 'SingleQuoted',
    )
  );
}

/** Joining or dropping output, as `2>&1` and `>/dev/null` do, changes nothing. */
export function isHarmlessRedirect(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect' || redirect.descriptor?.type === 'FileDescriptorVariable') return false;
  return (
    redirect.target?.text === '/dev/null' || (redirect.operator === '>&' && /^[12]$/.test(redirect.target?.text ?? ''))
  );
}

function simplify({ name, args, prefix, redirects }: Command): SimpleCommand {
  const all = name ? [name, ...args] : [];
  const unknown = all.findIndex((word) => word.type !== 'Word' || !isLiteral(word));
  const words = (all.slice(0, unknown < 0 ? undefined : unknown) as Word[]).map(({ value }) => value);
  const plain =
    !!name && unknown < 0 && redirects.every(isHarmlessRedirect) && !prefix.some(({ type }) => type === 'Assignment');
  return { words, open: unknown >= 0, plain };
}

/** Visits all of a line's syntax, in order. False if it could not be parsed. */
export function visitNodes(line: string, visit: (node: SyntaxNode) => void): boolean {
  try {
    // The tree fills in lazily, and serialising it is the library's way to visit all of it.
    JSON.stringify(parse(line), function (this: Record<string, SyntaxNode | undefined>, key, serialised) {
      const node = this[key];
      if (node?.type) visit(node);
      return serialised;
    });
    return true;
  } catch {
    return false;
  }
}

/** Every simple command in a line, those in substitutions included. Never empty. */
export function commandsIn(line: string): SimpleCommand[] {
  const found: SimpleCommand[] = [];
  const isParsed = visitNodes(line, (node) => {
    if (node.type === 'Command') found.push(simplify(node));
    else if (node.type === 'Script' && node.errors?.length) found.push(ANYTHING);
    else if (node.type === 'Redirected' && !node.redirects.every(isHarmlessRedirect)) found.push(SIDE_EFFECT);
    else if (SIDE_EFFECTS.has(node.type)) found.push(SIDE_EFFECT);
  });
  if (!isParsed) return [ANYTHING];
  return found.length > 0 ? found : [SIDE_EFFECT];
}

const namesScript = (args: string[]): boolean =>
  args.some((arg) => !/^(-|\/dev\/|\/proc\/)/.test(arg) || arg === '--test') &&
  !args.some((arg) => /^-[is]?$/.test(arg));

/** Whether it runs whatever is piped or typed into it, or hands its words to another program. */
export function runsAnything([program = '', ...args]: string[]): boolean {
  const name = basename(program);
  return name === 'eval' || WRAPPER.test(name) || (isInterpreter(name) && !namesScript(args));
}

/** Every command that this one may run, for rules that ask or deny: `env /bin/rm x` is also `rm x`, and `sh -c` is anything. */
export function interpretationsOf(command: SimpleCommand): SimpleCommand[] {
  const { words, open } = command;
  const isWrapper = WRAPPER.test(basename(words[0] ?? ''));
  // After a wrapper, any word may be the program. Trying one costs a pass over the words.
  const starts = isWrapper ? words.length : 1;
  if (starts > 200) return [ANYTHING];
  const readings = words.slice(0, starts).map((program, at) => {
    const [name, args] = [basename(program), words.slice(at + 1)];
    const isShell = SHELL.test(name) && (at === 0 || name !== '.');
    const hasInlineScript = isShell && (!namesScript(args) || args.some((arg) => /^-\w*c/.test(arg)));
    const hidesCommands = name === 'eval' || hasInlineScript;
    return hidesCommands ? ANYTHING : { ...command, words: [name, ...args] };
  });
  return [command, ...readings, ...(open && isWrapper ? [ANYTHING] : [])];
}
