// Tells which encoding text is in, when no byte order mark says so.
import { isUtf8 } from 'node:buffer';
import { lazyPackage } from '../../../platform/lazy-package.ts';

export const iconv = lazyPackage<typeof import('iconv-lite')>('iconv-lite');
const jschardet = lazyPackage<typeof import('jschardet')>('jschardet');

/** The encodings that people still have files in, commonest first: the detector's name for each, and the one that ripgrep and iconv share. */
const LEGACY = new Map(
  Object.entries({
    'windows-1252': 'Windows-1252',
    gb18030: 'GB18030',
    big5: 'Big5',
    cp932: 'Shift_JIS',
    'euc-jp': 'EUC-JP',
    cp949: 'EUC-KR',
    'windows-1250': 'Windows-1250',
    'windows-1251': 'Windows-1251',
    'koi8-r': 'KOI8-R',
    'windows-1253': 'Windows-1253',
    'windows-1254': 'Windows-1254',
    'windows-1255': 'Windows-1255',
    'windows-1256': 'Windows-1256',
    'windows-1257': 'Windows-1257',
    cp874: 'Windows-874',
  }),
);

/** It gives each byte a character of its own, so it carries any encoding that is not known. */
export const LATIN_1 = 'Latin1';
/** What a decoder puts for bytes that mean nothing. */
export const UNKNOWN_CHARACTER = '\uFFFD';

const SAMPLE_WORDS = 200;

/** The words that are not plain ASCII. In source code, the English around them would drown them out. */
function sampleOf(bytes: Buffer): Buffer {
  const words = new Set<string>();
  for (const [word] of bytes.toString('latin1').matchAll(/[a-z]{0,20}[\x80-\xff][\x30-\x39\x40-\xff]*/gi)) {
    if (words.add(word).size === SAMPLE_WORDS) break;
  }
  return Buffer.from(`${[...words].join(' ')}\n`, 'latin1');
}

/** A log, above all, is often UTF-8 but for a character that was cut or pasted in. */
function isMostlyUtf8(sample: Buffer): boolean {
  const beyondAscii = sample.toString().replace(/\p{ASCII}/gu, '');
  return beyondAscii.replaceAll(UNKNOWN_CHARACTER, '').length >= beyondAscii.length * 0.75;
}

export function guessEncoding(bytes: Buffer): string {
  if (isUtf8(bytes)) return 'UTF-8';
  const sample = sampleOf(bytes);
  if (isMostlyUtf8(sample)) return 'UTF-8';
  const guesses = jschardet().detectAll(sample, { detectEncodings: [...LEGACY.keys()], minimumThreshold: 0 });
  const read = (encoding: string): string => iconv().decode(sample, encoding);
  const names = guesses.flatMap(({ encoding }) => LEGACY.get(encoding?.toLowerCase() ?? '') ?? []);
  const best = names.find((name) => !read(name).includes(UNKNOWN_CHARACTER)) ?? LATIN_1;
  // Of encodings that read alike, the commonest is the likeliest to hold what an edit adds.
  return [...LEGACY.values()].find((name) => read(name) === read(best)) ?? best;
}

/** For bytes with a NUL among them. The detector takes some binary files for UTF-16, so half must read as ASCII. */
export function guessUtf16(bytes: Buffer): string | undefined {
  return ['UTF-16LE', 'UTF-16BE'].find((encoding) => {
    const start = new TextDecoder(encoding).decode(bytes.subarray(0, 4096));
    const hasControls = /(?!\s)\p{Cc}/u.test(start);
    return bytes.length % 2 === 0 && !hasControls && start.replace(/\P{ASCII}/gu, '').length * 2 >= start.length;
  });
}

/** Checks a name that a model gave. */
export function requireEncoding(name: string): string {
  if (/^utf-?8$/i.test(name)) return 'UTF-8';
  if (iconv().encodingExists(name) && !/^(hex|base64)$/i.test(name)) return name;
  throw new Error(`"${name}" is not a known encoding. Give one such as GBK, Shift_JIS, Windows-1252 or UTF-16LE.`);
}
