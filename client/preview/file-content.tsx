import { useFresh } from '../conversation/use-fresh.ts';
import { Code } from '../markdown/code.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { callApi } from '../session/api.ts';
import { Blank } from '../ui/empty.tsx';
import { folderName } from '../ui/format.ts';
import { DocumentPreview } from './document-preview.tsx';
import { imageOf } from './images.ts';
import { isRedacted } from './redaction.tsx';

const LARGEST_TEXT_BYTES = 1024 * 1024;
const TOO_LARGE = 'This file is over 1 MB. Download it to read it.';
const PAGE = /\.(html?|svg)$/i;
const PROSE = /\.(md|markdown)$/i;
const TABLE = /\.[ct]sv$/i;
const FRONT_MATTER = /^---\r?\n(\w[\w-]*:.*?)\r?\n---\r?\n/s;
const DOCUMENT = /\.(pdf|(doc|ppt|xls)[xm]|xls|ods)$/i;

/** Whether a file looks other than its source. */
export const hasLook = (path: string): boolean => [PAGE, PROSE, TABLE].some((kind) => kind.test(path));

interface Content {
  text?: string;
  /** A data URL, which stays the same for as long as the file does. */
  image?: string;
  note?: string;
}

async function contentOf(path: string, response: Response): Promise<Content> {
  const type = response.headers.get('Content-Type') ?? '';
  if (type.startsWith('image/')) return { image: await imageOf(path, response) };
  const isText = type.startsWith('text/');
  if (!isText || Number(response.headers.get('Content-Length')) > LARGEST_TEXT_BYTES) {
    // The file is asked for again and again, so what cannot be shown is not fetched.
    await response.body?.cancel();
    return { note: isText ? TOO_LARGE : 'This kind of file has no preview. Download it to open it.' };
  }
  const file = await response.blob();
  if (file.size > LARGEST_TEXT_BYTES) return { note: TOO_LARGE };
  return file.size > 0 ? { text: await file.text() } : { note: 'This file is empty.' };
}

interface Props {
  path: string;
  source: boolean;
  line?: number;
  /** Told, each time the file is read, whether a secret in it was replaced. */
  onRedacted(redacted: boolean): void;
}

export function FileContent(props: Props) {
  const { path, source } = props;
  return DOCUMENT.test(path) || (TABLE.test(path) && !source) ? (
    <DocumentPreview {...props} />
  ) : (
    <PlainFile {...props} />
  );
}

function PlainFile({ path, source, line, onRedacted }: Props) {
  const { body, error } = useFresh(`file?${new URLSearchParams({ path, as: 'preview' })}`, async (route) => {
    const response = await callApi(route);
    onRedacted(isRedacted(response.headers));
    return contentOf(path, response);
  });
  const { text, image, note } = body ?? {};

  if (image) return <img src={image} alt={path} className="size-full bg-panel object-scale-down p-4" />;
  if (text === undefined) return <Blank error={error}>{note}</Blank>;
  if (!source && PAGE.test(path))
    return (
      <div className="flex h-full flex-col">
        {/* An empty sandbox gives the page an origin of its own, and no script. */}
        <iframe title={`Preview of ${path}`} sandbox="" srcDoc={text} className="flex-1 bg-[#fff] scheme-light" />
        <p className="border-t px-4 py-2 text-xs text-muted sm:px-6">
          A preview runs no script and loads no other file.
        </p>
      </div>
    );
  if (!source && PROSE.test(path))
    return (
      <div className="column py-5">
        <Markdown text={text.replace(FRONT_MATTER, '```yaml\n$1\n```\n')} file={path} />
      </div>
    );
  return (
    <pre className="code relative isolate px-4 py-3 sm:px-6">
      {line ? <LineMark text={text} line={line} /> : null}
      <Code text={text} language={folderName(path).split('.').at(-1)} />
    </pre>
  );
}

const reveal = (mark: HTMLElement | null): void => void mark?.scrollIntoView({ block: 'center' });

/** Lines wrap, so an unseen copy of those above puts the mark behind the right one. */
function LineMark({ text, line }: { text: string; line: number }) {
  const lines = text.split('\n', line);
  if (lines.length < line) return null;
  const marked = lines.pop();
  return (
    <span aria-hidden className="absolute inset-x-0 -z-1 text-transparent select-none *:block *:px-4 sm:*:px-6">
      <span className="invisible">{lines.map((above) => `${above}\n`).join('')}</span>
      <mark ref={reveal} className="min-h-5 bg-accent/15 text-transparent">
        {marked}
      </mark>
    </span>
  );
}
