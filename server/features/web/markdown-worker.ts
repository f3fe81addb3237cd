// A large page takes seconds to convert, so this runs on a thread of its own. Import it dynamically, to keep it a file of its own.
import { parentPort } from 'node:worker_threads';
import { revealPanels } from './hidden-panels.ts';

export const file = new URL(import.meta.url);

async function convert(html: string, url: string): Promise<string> {
  const [{ Defuddle }, { parseHTML }] = await Promise.all([import('defuddle/node'), import('linkedom')]);
  // linkedom does not supply the elements that HTML lets a page leave out.
  const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
  revealPanels(document);
  // Defuddle asks for styles, which linkedom does not compute.
  Object.assign(document, { styleSheets: [] });
  Object.assign(document.defaultView ?? {}, { getComputedStyle: () => ({ display: '' }) });
  // With `useAsync` it would call third parties.
  const { title, content } = await Defuddle(document, url, { markdown: true, useAsync: false });
  const text = content
    // An embedded picture is thousands of tokens that say nothing.
    .replace(/\]\(data:[^)]*/g, '](data:')
    // A link must read the same to the model as to the team's list of known URLs.
    .replace(/\]\(https?:\S+/g, (link) => link.replaceAll('\\(', '%28').replaceAll('\\)', '%29'))
    .trim();
  return [title && `# ${title}`, text || '[The page has no text. It may need a browser to run its scripts.]']
    .filter(Boolean)
    .join('\n\n');
}

parentPort?.on('message', async ({ html, url }) => parentPort?.postMessage(await convert(html, url)));
