// What stands before a Word paragraph: the marks of a heading, a bullet, or a number such as "4.2", which Word does
// not store but counts.
import { child, type Element, findAll, valueAt } from './xml.ts';

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const MAX_STYLE_DEPTH = 20;

function roman(count: number): string {
  const [letters, value] = ROMAN.find(([, each]) => each <= count) ?? [];
  return value ? letters + roman(count - value) : '';
}

function han(count: number): string {
  const digit = (value: number): string => (value ? '一二三四五六七八九'.charAt(value - 1) : '');
  if (count < 10) return digit(count);
  return `${count < 20 ? '' : digit(Math.floor(count / 10))}十${digit(count % 10)}`;
}

function spell(count: number, format = ''): string {
  if (format.startsWith('upper')) return spell(count, format.replace('upper', 'lower')).toUpperCase();
  if (format === 'lowerRoman') return roman(count);
  if (format === 'lowerLetter') return String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26));
  if (/^(chinese|japanese|taiwanese)Counting/.test(format) && count < 100) return han(count);
  return format === 'none' ? '' : String(count).padStart(format === 'decimalZero' ? 2 : 1, '0');
}

const byAttribute = (elements: Element[], key: string) => new Map(elements.map((each) => [each.attributes[key], each]));

/** The result must be called for each paragraph in order, since it counts them. */
export function createLabeller(styles: Element | undefined, numbering: Element | undefined) {
  const stylesById = byAttribute(findAll(styles, 'style'), 'styleId');
  const lists = byAttribute(findAll(numbering, 'num'), 'numId');
  const definitions = byAttribute(findAll(numbering, 'abstractNum'), 'abstractNumId');
  /** Lists with one definition count on from each other, unless one says where to start. */
  const counters = new Map<Element | undefined, number[]>();
  const restarted = new Set<Element>();

  /** A paragraph's own property, or else that of its style or of one which that is based on. */
  function property(paragraph: Element, ...path: string[]): string | undefined {
    let value = valueAt(paragraph, 'pPr', ...path);
    let style = stylesById.get(valueAt(paragraph, 'pPr', 'pStyle'));
    for (let depth = 0; style && depth < MAX_STYLE_DEPTH; depth++) {
      value ??= valueAt(style, 'pPr', ...path);
      style = stylesById.get(valueAt(style, 'basedOn'));
    }
    return value;
  }

  function listLabel(list: Element, depth: number): string {
    const definition = definitions.get(valueAt(list, 'abstractNumId'));
    const overrides = byAttribute(findAll(list, 'lvlOverride'), 'ilvl');
    const levels = byAttribute(findAll(definition, 'lvl'), 'ilvl');
    const levelAt = (at: number) => child(overrides.get(`${at}`), 'lvl') ?? levels.get(`${at}`);
    const startAt = (at: number): number => Number(valueAt(levelAt(at), 'start') ?? 1);
    if (valueAt(levelAt(depth), 'numFmt') === 'bullet') return '-';

    const counts = (counters.get(definition) ?? []).slice(0, depth + 1);
    counts[depth] = (counts[depth] ?? startAt(depth) - 1) + 1;
    const restart = child(overrides.get(`${depth}`), 'startOverride');
    if (restart && !restarted.has(restart)) counts[depth] = Number(restart.attributes.val);
    if (restart) restarted.add(restart);
    counters.set(definition, counts);
    return (valueAt(levelAt(depth), 'lvlText') ?? '').replace(/%(\d)/g, (_, level) => {
      counts[level - 1] ??= startAt(level - 1);
      return spell(counts[level - 1] as number, valueAt(levelAt(level - 1), 'numFmt'));
    });
  }

  return (paragraph: Element): string => {
    const styleId = valueAt(paragraph, 'pPr', 'pStyle');
    const named = /^heading ?(\d)$/i.exec(valueAt(stylesById.get(styleId), 'name') ?? styleId ?? '')?.[1];
    // Outline levels count from 0, and 9 is ordinary text.
    const heading = Number(named ?? Number(property(paragraph, 'outlineLvl') ?? 9) + 1);
    const depth = Number(property(paragraph, 'numPr', 'ilvl') ?? 0);
    const list = lists.get(property(paragraph, 'numPr', 'numId'));
    const label = list && listLabel(list, depth);
    const lead = heading <= 9 ? `${'#'.repeat(heading)} ` : '  '.repeat(label ? depth : 0);
    return label ? `${lead}${label} ` : lead;
  };
}
