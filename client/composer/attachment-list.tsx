import { FileText, Paperclip, X } from 'lucide-react';
import { useCallback } from 'react';
import { IconButton } from '../ui/button.tsx';
import { chooseFiles } from '../ui/choose-files.ts';
import { folderName, formatSize } from '../ui/format.ts';
import type { Attachments } from './attachments.ts';

const isPicture = ({ type }: File): boolean => /^image\/(png|jpeg|gif|webp)$/.test(type);

export const AttachButton = ({ attachments }: { attachments: Attachments }) => (
  <IconButton icon={Paperclip} label="Attach files" onClick={() => chooseFiles({ multiple: true }, attachments.add)} />
);

export function AttachmentList({ attachments: { files, paths, remove, removePath } }: { attachments: Attachments }) {
  if (files.length + paths.length === 0) return null;
  return (
    <ul aria-label="Attachments" className="flex max-h-32 flex-wrap gap-2 overflow-y-auto px-3 pt-3">
      {paths.map((path) => (
        <Item key={path} name={folderName(path)} onRemove={() => removePath(path)} />
      ))}
      {files.map((file, place) => (
        <Item key={place} name={file.name} file={file} onRemove={() => remove([file])} />
      ))}
    </ul>
  );
}

function Item({ name, file, onRemove }: { name: string; file?: File; onRemove(): void }) {
  return (
    <li className="flex max-w-60 items-center gap-2 rounded-lg border bg-panel p-1">
      {/* Not SVG: opened in a tab of its own, its blob could run script as this page. */}
      {file && isPicture(file) ? (
        <Thumbnail file={file} />
      ) : (
        <span className="grid size-9 shrink-0 place-items-center rounded-md bg-wash text-muted">
          <FileText />
        </span>
      )}
      <span className="min-w-0 text-xs">
        <span title={name} className="block truncate font-medium">
          {name}
        </span>
        <span className="text-muted">{file ? formatSize(file.size) : 'In the workspace'}</span>
      </span>
      <IconButton icon={X} label={`Remove ${name}`} onClick={onRemove} />
    </li>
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
  return <img ref={show} alt="" className="size-9 shrink-0 rounded-md object-cover" />;
}
