// XML as a small tree. Names lose their prefixes, which each program chooses for itself.
import { Parser } from 'htmlparser2';

export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  /** The text directly inside it. */
  text: string;
}

const withoutPrefix = (name: string): string => name.slice(name.indexOf(':') + 1);

/** The root element. */
export function parseXml(xml: string): Element | undefined {
  const top: Element = { name: '', attributes: {}, children: [], text: '' };
  const open = [top];
  const current = (): Element => open.at(-1) ?? top;

  function onopentag(name: string, given: Record<string, string>): void {
    const attributes = { ...given };
    // Where both are there, `r:id` wins over `id`.
    for (const [key, value] of Object.entries(given)) if (key.includes(':')) attributes[withoutPrefix(key)] = value;
    const element = { name: withoutPrefix(name), attributes, children: [], text: '' };
    // A fallback repeats, for older programs, what stands before it.
    if (element.name !== 'Fallback') current().children.push(element);
    open.push(element);
  }
  function ontext(text: string): void {
    current().text += text;
  }
  new Parser({ onopentag, ontext, onclosetag: () => open.pop() }, { xmlMode: true }).end(xml);
  return top.children[0];
}

/** Follows a path of names down from `element`. */
export const child = (element: Element | undefined, ...path: string[]): Element | undefined =>
  path.reduce((parent, name) => parent?.children.find((each) => each.name === name), element);

export const valueAt = (element: Element | undefined, ...path: string[]): string | undefined =>
  child(element, ...path)?.attributes.val;

/** The outermost elements below `element` that have one of these names, in order. */
export const findAll = (element: Element | undefined, ...names: string[]): Element[] =>
  element?.children.flatMap((each) => (names.includes(each.name) ? each : findAll(each, ...names))) ?? [];

export const isTrue = (value: string | undefined): boolean => value === '1' || value === 'true';

/** The source of each element called one of `names`, a batch for each chunk. What is not needed is then never parsed. */
export async function* sourcesOf(chunks: AsyncIterable<string>, ...names: string[]): AsyncGenerator<string[]> {
  const opening = new RegExp(`<((?:\\w+:)?(?:${names.join('|')}))(?=[\\s/>])[^>]*>`, 'g');
  let rest = '';
  for await (const chunk of chunks) {
    const xml = rest + chunk;
    const sources: string[] = [];
    let unfinished = xml.lastIndexOf('<');
    opening.lastIndex = 0;
    for (let tag = opening.exec(xml); tag; tag = opening.exec(xml)) {
      const closing = tag[0].endsWith('/>') ? '' : `</${tag[1]}>`;
      const end = xml.indexOf(closing, opening.lastIndex);
      if (end < 0) {
        unfinished = tag.index;
        break;
      }
      opening.lastIndex = end + closing.length;
      sources.push(xml.slice(tag.index, opening.lastIndex));
      if (opening.lastIndex > unfinished) unfinished = -1;
    }
    rest = unfinished < 0 ? '' : xml.slice(unfinished);
    yield sources;
  }
}
