import { FileText, Paperclip, X } from 'lucide-react';
import { useCallback } from 'react';
import { IconButton } from '../ui/button.tsx';
import { chooseFiles } from '../ui/choose-files.ts';
import { formatSize } from '../ui/format.ts';
import type { Attachments } from './attachments.ts';

export const AttachButton = ({ attachments }: { attachments: Attachments }) => (
  <IconButton icon={Paperclip} label="Attach files" onClick={() => chooseFiles({ multiple: true }, attachments.add)} />
);

export function AttachmentList({ attachments: { files, remove } }: { attachments: Attachments }) {
  if (files.length === 0) return null;
  return (
    <ul aria-label="Attachments" className="flex max-h-32 flex-wrap gap-2 overflow-y-auto px-3 pt-3">
      {files.map((file, place) => (
        <li key={place} className="flex max-w-60 items-center gap-2 rounded-lg border bg-panel p-1">
          <Thumbnail file={file} />
          <span className="min-w-0 text-xs">
            <span title={file.name} className="block truncate font-medium">
              {file.name}
            </span>
            <span className="text-muted">{formatSize(file.size)}</span>
          </span>
          <IconButton icon={X} label={`Remove ${file.name}`} onClick={() => remove([file])} />
        </li>
      ))}
    </ul>
  );
}

function Thumbnail({ file }: { file: File }) {
  const show = useCallback(
    (image: HTMLImageElement) => {
      image.src = URL.createObjectURL(file);
      return () => URL.revokeObjectURL(image.src);
    },
    [file],
  );
  // Not SVG: opened in a tab of its own, its blob could run script as this page.
  if (/^image\/(png|jpeg|gif|webp)$/.test(file.type))
    return <img ref={show} alt="" className="size-9 shrink-0 rounded-md object-cover" />;
  return (
    <span className="grid size-9 shrink-0 place-items-center rounded-md bg-wash text-muted">
      <FileText />
    </span>
  );
}
