// What an instruction file says, whom it applies to, and which files it imports.
import { readDocument } from '../../library/loader/header.ts';

/** Code, which is left as it is, or a comment on lines of its own. */
const CODE_OR_COMMENT =
  /^[ \t]*(`{3,}|~{3,})[^`\n]*$[\s\S]*?(?:^[ \t]*\1[`~]*[ \t]*$|$(?![\s\S]))|(`{1,2})[^`\n].*?\2|^ {0,3}(<!--)(?:(?!<!--)[\s\S])*?-->[ \t]*\n?/gm;
const IMPORT = /(?<=^|[\s(*_])@((?:\\ |[^\s)*])+)/g;

export const withoutComments = (text: string): string =>
  text.replace(CODE_OR_COMMENT, (found, _fence, _ticks, comment) => (comment ? '' : found));

/** Whatever follows an `@` outside code, less a sentence's punctuation. Most are handles and packages, and name no file. */
export const importsIn = (text: string): string[] =>
  [...text.replace(CODE_OR_COMMENT, ' ').matchAll(IMPORT)].map(([, path = '']) =>
    path.replace(/(#.*|[.,;:!?]{1,3})$/, '').replaceAll('\\ ', ' '),
  );

/** A file of `.claude/rules`. Without `paths` it always applies. */
export function readRule(text: string): { body: string; paths?: string[] } {
  const [header] = /^---[ \t]*\n(?:[\s\S]*?\n)??---[ \t]*(?:\n|$)/.exec(text) ?? [''];
  const body = text.slice(header.length);
  // Only `paths` is parsed, so that a fault in a field of some other tool's does no harm.
  const [field] = /^paths *:.*(?:\n(?:[ \t#].*|- .*)?$)*/m.exec(header) ?? [];
  if (!field) return { body };
  // People leave a glob unquoted, though YAML gives a leading * or { another meaning.
  const quoted = field.replace(/^(paths *: *|[ \t]*- +)([*{][^\n']*)$/gm, "$1'$2'");
  const { values } = readDocument(`---\n${quoted}\n---\n`).header;
  const listed = [(values as { paths?: unknown }).paths ?? []].flat();
  if (!listed.every((path) => typeof path === 'string')) throw new Error('paths must be a list of globs');
  const paths = listed.flatMap((list) => list.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((path) => path.trim());
  return { body, paths: paths.length > 0 ? paths : undefined };
}
