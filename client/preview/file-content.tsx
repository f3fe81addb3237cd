import { useEffect, useState } from 'react';
import { messageOf } from '../../shared/text.ts';
import { Code } from '../markdown/code.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { fetchFile } from '../session/api.ts';
import { Blank } from '../ui/empty.tsx';
import { folderName } from '../ui/format.ts';

const LARGEST_TEXT_BYTES = 1024 * 1024;
const PAGE = /\.(html?|svg)$/i;
const PROSE = /\.(md|markdown)$/i;

/** Whether a file looks other than its source. */
export const hasLook = (path: string): boolean => PAGE.test(path) || PROSE.test(path);

interface Content {
  text?: string;
  image?: string;
  note?: string;
  error?: string;
}

async function contentOf(file: Blob): Promise<Content> {
  if (file.type.startsWith('image/')) return { image: URL.createObjectURL(file) };
  if (!file.type.startsWith('text/')) return { note: 'This kind of file has no preview. Download it to open it.' };
  if (file.size > LARGEST_TEXT_BYTES) return { note: 'This file is over 1 MB. Download it to read it.' };
  return file.size > 0 ? { text: await file.text() } : { note: 'This file is empty.' };
}

export function FileContent({ conversation, path, source }: { conversation: string; path: string; source: boolean }) {
  const [{ text, image, note, error }, setContent] = useState<Content>({});
  useEffect(() => {
    fetchFile(conversation, path)
      .then(contentOf)
      .then(setContent, (failure) => setContent({ error: messageOf(failure) }));
  }, [conversation, path]);
  useEffect(() => () => void (image && URL.revokeObjectURL(image)), [image]);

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
  return (
    <pre className="code px-4 py-3 sm:px-6">
      <Code text={text} language={folderName(path).split('.').at(-1)} />
    </pre>
  );
}
