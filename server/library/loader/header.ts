// Splits a Markdown file into its YAML header and its body. What cannot be read throws; it is never an empty header.
import type { ErrorCode } from 'yaml';
import { lazyPackage } from '../../platform/lazy-package.ts';
import { fieldOf, limitsTools } from './fields.ts';

const grayMatter = lazyPackage<typeof import('gray-matter')>('gray-matter');
export const yamlPackage = lazyPackage<typeof import('yaml')>('yaml');

// gray-matter takes time in proportion to the header's lines times its length, so both are limited.
const MAX_HEADER_LINES = 1000;
const MAX_HEADER_LENGTH = 32_000;

export interface Header {
  values: object;
  /** The valid YAML that they came from. */
  yaml: string;
  /** The header was not valid YAML as written. */
  repaired: boolean;
}

const QUOTE_IT = 'put a value that holds ": " or starts with punctuation in quotes';
const ADVICE: Partial<Record<ErrorCode, string>> = {
  DUPLICATE_KEY: 'keys must be unique, so remove one of the two',
  TAB_AS_INDENT: 'indent with spaces, not tabs',
  BAD_INDENT: 'close each bracket, and line up the items of a list or map',
  MISSING_CHAR: 'close each quotation mark and bracket, and write each field as "key: value"',
  BAD_DQ_ESCAPE: 'write \\\\ for a backslash between double quotes, or use single quotes',
};

/** The parser's own messages are in the terms of YAML's specification. It throws an error without a code for an alias. */
const adviceOn = (error: unknown): string =>
  error instanceof yamlPackage().YAMLParseError
    ? (ADVICE[error.code] ?? `check the indentation, and ${QUOTE_IT}`)
    : 'aliases are not read, so put a value that starts with * in quotes';

/** Values stay text, so `name: 007` keeps its zeros. Aliases are refused because they can expand without bound. */
function parseYaml(yaml: string): object {
  let header: unknown;
  try {
    header = yamlPackage().parse(yaml, {
      schema: 'failsafe',
      customTags: ['null'],
      maxAliasCount: 0,
      prettyErrors: false,
      logLevel: 'error',
    });
  } catch (error) {
    const line = error instanceof yamlPackage().YAMLParseError && yaml.slice(0, error.pos[0]).split('\n').length;
    const where = line ? ` at line ${line}` : '';
    throw new Error(`the header is not valid YAML${where}: ${adviceOn(error)}`);
  }
  if (typeof header === 'object' && header && !Array.isArray(header)) return header;
  throw new Error('the header must be lines of the form "key: value"');
}

const quoteStar = (yaml: string): string => yaml.replace(/^([\w-]+ *:[ \t]+)\*(?=[ \t]*(#.*)?$)/gm, '$1"*"');

const keyOf = (line: string): string => /^["']?([^\s"':：=][^"':：=]*)["']?[:：=]/.exec(line)?.[1] ?? '';

const endsDescription = (line: string): boolean =>
  /^(?!user:|assistant:)[a-z][\w-]*:(\s|$)/.test(line) || (!line.startsWith('-') && fieldOf(keyOf(line)) !== undefined);

/** Puts the description in quotes. Its extra lines are left blank, so that errors still name the right line. */
function quoteDescription(yaml: string): string {
  const lines = yaml.split('\n');
  const start = lines.findIndex((line) => /^description *:/i.test(line));
  if (start < 0) return yaml;
  const end = lines.findIndex((line, index) => index > start && endsDescription(line));
  const taken = lines.slice(start, end < 0 ? undefined : end);
  // A misplaced `tools` line that vanished into the description would leave the role with every tool.
  if (taken.some((line) => limitsTools(keyOf(line.trim())))) return yaml;
  const description = taken.join('\n').replace(/^[^:]*:/, '');
  lines.fill('', start, start + taken.length);
  return lines.with(start, `description: ${JSON.stringify(description)}`).join('\n');
}

function checkSize(yaml: string): void {
  if (yaml.length > MAX_HEADER_LENGTH) throw new Error(`the header is longer than ${MAX_HEADER_LENGTH} characters`);
  if (yaml.split('\n').length > MAX_HEADER_LINES) throw new Error(`the header has over ${MAX_HEADER_LINES} lines`);
}

function parseOrRepair(written: string): Header {
  // Text copied from a web page has no-break spaces, which YAML does not count as spaces.
  const yaml = written.replaceAll('\u00a0', ' ');
  const starred = quoteStar(yaml);
  try {
    return { values: parseYaml(starred), yaml: starred, repaired: starred !== yaml };
  } catch {
    const quoted = quoteDescription(starred);
    return { values: parseYaml(quoted), yaml: quoted, repaired: true };
  }
}

/** A key's value with YAML's numbers and booleans, for a field whose types only its writer knows. */
export const typedValue = ({ yaml }: Header, key: string): unknown =>
  yamlPackage().parse(yaml, { maxAliasCount: 0, logLevel: 'error' })[key];

/** For a header that has a file to itself. */
export function readHeader(yaml: string): Header {
  checkSize(yaml);
  return parseOrRepair(yaml);
}

/** Undoes the indentation of a file that was pasted from inside another document. */
function dedent(text: string): string {
  const start = text.search(/\S|$/);
  const indent = start - (text.lastIndexOf('\n', start) + 1);
  return indent === 0 ? text.slice(start) : text.slice(start).replace(new RegExp(`\\n[ \\t]{0,${indent}}`, 'g'), '\n');
}

function refuseLanguage(): never {
  throw new Error('only YAML front matter is read, so the first line must be just ---');
}

export function readDocument(source: string): { header: Header; body: string } {
  const text = dedent(source);
  if (!/^---(?!-)/.test(text)) throw new Error('no front matter: start the file with a header between two --- lines');
  if (!/^---[ \t]*(ya?ml[ \t]*)?(\n|$)/i.test(text)) refuseLanguage();
  const end = text.indexOf('\n---');
  if (end < 0) throw new Error('the header has no closing --- line');
  checkSize(text.slice(0, end));
  if (!/\n[ \t]*[^\s#]/.test(text.slice(0, end))) throw new Error('the header is empty');
  // Left to its defaults, gray-matter evaluates JavaScript headers and caches every file for good.
  const { data, content } = grayMatter()(text, { engines: { yaml: parseOrRepair, javascript: refuseLanguage } });
  return { header: data as Header, body: content };
}
