import { type ReactNode, use } from 'react';
import type { FoundFile } from '../../shared/api/files.ts';
import { ConversationContext } from '../conversation/context.ts';
import { callApi, fileRoute } from '../session/api.ts';
import { useAnswer } from '../session/use-api.ts';
import { useFoundFile } from './file-finder.ts';
import { imageOf, isImage } from './images.ts';
import { type Mention, splitAtMentions } from './mentions.ts';

interface Props {
  mention: Mention;
  children: ReactNode;
  /** What stands there while no such file is known. By default, the children. */
  otherwise?: ReactNode;
}

/** Words that open the file which they mention. */
export function FileLink({ mention, children, otherwise = children }: Props) {
  const live = use(ConversationContext);
  const file = useFoundFile(mention.path);
  if (!file) return otherwise;
  return (
    <a
      href={`#/c/${live.id}`}
      title={file.path}
      onClick={(event) => {
        event.preventDefault();
        live.change({ previewed: { path: file.path, line: mention.line } });
      }}
      className="text-accent underline decoration-accent/40 underline-offset-2"
    >
      {children}
    </a>
  );
}

/** Plain text in which each path of a file is a link. */
export const WithFileLinks = ({ text }: { text: string }) =>
  splitAtMentions(text).map(({ words, mention }, place) =>
    mention ? (
      <FileLink key={place} mention={mention}>
        {words}
      </FileLink>
    ) : (
      words
    ),
  );

/** An image of the workspace, in place. */
export function FileImage({ mention, alt }: { mention: Mention; alt: string }) {
  const file = useFoundFile(mention.path);
  const label = alt || mention.path;
  return file && isImage(file.path) ? <Loaded file={file} label={label} /> : `Image: ${label}`;
}

function Loaded({ file: { path, version }, label }: { file: FoundFile; label: string }) {
  const { id } = use(ConversationContext);
  const { body } = useAnswer(`${path} ${version}`, {
    read: async () => imageOf(path, await callApi(fileRoute(id, path))),
  });
  if (!body) return `Image: ${label}`;
  return <img src={body} alt={label} className="inline-block max-h-80 max-w-full rounded-lg border bg-[#fff]" />;
}
