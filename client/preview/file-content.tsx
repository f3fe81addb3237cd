import { useFresh } from '../conversation/use-fresh.ts';
import { Code } from '../markdown/code.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { callApi } from '../session/api.ts';
import { Blank } from '../ui/empty.tsx';
import { folderName } from '../ui/format.ts';
import { isRedacted } from './redaction.tsx';

const LARGEST_TEXT_BYTES = 1024 * 1024;
const TOO_LARGE = 'This file is over 1 MB. Download it to read it.';
const PAGE = /\.(html?|svg)$/i;
const PROSE = /\.(md|markdown)$/i;
const DOCUMENT = /\.(pdf|(doc|ppt|xls)[xm]|xls|ods)$/i;

/** Whether a file looks other than its source. */
export const hasLook = (path: string): boolean => PAGE.test(path) || PROSE.test(path);

interface Content {
  text?: string;
  /** A data URL, which stays the same for as long as the file does. */
  image?: string;
  note?: string;
}

const dataUrlOf = (file: Blob): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

async function contentOf(response: Response): Promise<Content> {
  const type = response.headers.get('Content-Type') ?? '';
  if (type.startsWith('image/')) return { image: await dataUrlOf(await response.blob()) };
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
  /** Told, each time the file is read, whether a secret in it was replaced. */
  onRedacted(redacted: boolean): void;
}

export function FileContent({ path, source, onRedacted }: Props) {
  const { body, error } = useFresh(`file?${new URLSearchParams({ path, as: 'preview' })}`, async (route) => {
    const response = await callApi(route);
    onRedacted(isRedacted(response.headers));
    return contentOf(response);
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
        <Markdown text={text} />
      </div>
    );
  if (DOCUMENT.test(path))
    return (
      <>
        <p className="border-b px-4 py-2 text-xs text-muted sm:px-6">
          This is the text as the team reads it. Download the file for its layout and pictures.
        </p>
        <pre className="code whitespace-pre-wrap px-4 py-3 sm:px-6">{text}</pre>
      </>
    );
  return (
    <pre className="code px-4 py-3 sm:px-6">
      <Code text={text} language={folderName(path).split('.').at(-1)} />
    </pre>
  );
}
