// The reader of all JSON that people write. It takes comments and trailing commas.
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';

const UNCLOSED = 'a bracket is not closed';
const BAD_ESCAPE = 'a backslash in a text must be written twice, as \\\\';
const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'names and texts need straight double quotes, and a comment begins with //',
  InvalidNumberFormat: 'a number must be plain digits',
  PropertyNameExpected: 'a name in double quotes is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing after a name',
  CommaExpected: 'a comma is missing, here or at the end of the line before',
  CloseBraceExpected: UNCLOSED,
  CloseBracketExpected: UNCLOSED,
  EndOfFileExpected: 'something stands outside the outermost brackets',
  UnexpectedEndOfComment: 'a comment is not closed with */',
  UnexpectedEndOfString: 'a quotation mark is not closed',
  InvalidUnicode: BAD_ESCAPE,
  InvalidEscapeCharacter: BAD_ESCAPE,
  InvalidCharacter: 'a text holds a tab or another control character',
};

/** Text copied from a web page is indented with no-break spaces. Those within quotes stay. */
export const withPlainSpaces = (text: string): string =>
  text.replace(/"(?:[^"\\\n]|\\.)*"?|\u00a0/g, (found) => (found === '\u00a0' ? ' ' : found));

/** Undefined if the text holds no value. A fault's message quotes nothing, since the text may hold secrets. */
export function treeOf(text: string): Node | undefined {
  const faults: ParseError[] = [];
  const root = parseTree(withPlainSpaces(text), faults, { allowTrailingComma: true, allowEmptyContent: true });
  const [fault] = faults;
  if (!fault) return root;
  const line = text.slice(0, fault.offset).split(/\r\n?|\n/).length;
  const cause = CAUSES[printParseErrorCode(fault.error)] ?? 'something there is incomplete';
  throw new Error(`line ${line} is not valid JSON: ${cause}.`);
}

/** The clone has ordinary objects, where the library's have no prototype. */
export const valueIn = (node: Node): unknown => structuredClone(getNodeValue(node));

export function parseJsonc(text: string): unknown {
  const root = treeOf(text);
  return root && valueIn(root);
}

/** An object's properties as `[key, value]`. */
export const propertiesOf = (node?: Node): [string, Node][] =>
  node?.type === 'object'
    ? (node.children ?? []).map(({ children = [] }) => [children[0]?.value, children[1] as Node])
    : [];
