import { Paperclip } from 'lucide-react';
import { type ClipboardEvent, type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { AttachmentList } from './attachment-list.tsx';
import type { Attachments } from './attachments.ts';

/** The box around a message. It takes files that are pasted into it, or dropped anywhere on the page. */
export function ComposerFrame(props: { attachments: Attachments; error?: string; children: ReactNode }) {
  const { attachments, error = attachments.error, children } = props;
  const dragging = useFileDrop(attachments.add);

  function onPaste(event: ClipboardEvent): void {
    const { files, types } = event.clipboardData;
    // Cells and paragraphs from an office program come with a picture of themselves.
    if (files.length === 0 || (types.includes('text/html') && types.includes('text/plain'))) return;
    event.preventDefault();
    attachments.add(Array.from(files));
  }

  return (
    <div
      onPaste={onPaste}
      className="relative rounded-xl border bg-raised shadow-xs transition-colors has-[#message:focus]:border-accent/55"
    >
      <AttachmentList attachments={attachments} />
      {children}
      {error && (
        <p role="alert" className="border-t px-3.5 py-2 text-sm text-bad">
          {error}
        </p>
      )}
      {dragging && (
        <p className="pointer-events-none absolute -inset-px flex items-center justify-center gap-2 rounded-xl border-2 border-dashed border-accent bg-raised font-medium text-accent">
          <Paperclip /> Drop to attach
        </p>
      )}
    </div>
  );
}

/** Whether files are being dragged over the page. */
function useFileDrop(onFiles: (files: File[]) => void): boolean {
  const [depth, setDepth] = useState(0);
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (event.type === 'dragenter') setDepth((now) => now + 1);
    if (event.type === 'dragleave') setDepth((now) => Math.max(now - 1, 0));
    if (event.type !== 'drop') return;
    setDepth(0);
    onFiles(Array.from(event.dataTransfer.files));
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['dragenter', 'dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return depth > 0;
}
