import { FileText, Trash2, Upload } from 'lucide-react';
import { useState } from 'react';
import type { KnowledgeDocument } from '../../shared/api/library/studio.ts';
import { messageOf } from '../../shared/util/text.ts';
import { inWorkspace, readApi } from '../session/api.ts';
import { useWatched } from '../session/use-api.ts';
import { askFirst } from '../ui/ask-first.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { chooseFiles } from '../ui/choose-files.ts';
import { Blank } from '../ui/empty.tsx';
import { ErrorText } from '../ui/field.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { counted, formatMoment, formatSize } from '../ui/format.ts';
import { Group } from '../ui/group.tsx';
import { Spinner } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';

export function Knowledge({ role, workspace }: { role: string; workspace: string }) {
  const route = inWorkspace(`roles/${encodeURIComponent(role)}/knowledge`, workspace);
  const { body, error, replace } = useWatched<KnowledgeDocument[]>(route);
  const uploading = useAction();
  const [removing, setRemoving] = useState<string>();
  const change = async (method: string, name: string, file?: File) =>
    replace(await readApi(`${route}&${new URLSearchParams({ name })}`, method, file));

  /** One bad file does not hold up the others. */
  async function upload(files: File[]): Promise<void> {
    const replaced = files.map(({ name }) => name).filter((name) => body?.some((saved) => saved.name === name));
    if (replaced.length > 0) {
      const text = `This erases the ${replaced.join(', ')} that the role has now.`;
      await askFirst({ title: `Replace ${counted(replaced.length, 'document')}?`, verb: 'Replace', text });
    }
    const faults: string[] = [];
    for (const file of files) await change('POST', file.name, file).catch((failure) => faults.push(messageOf(failure)));
    if (faults.length > 0) throw new Error(faults.join(' '));
  }
  const choose = () => chooseFiles({ multiple: true }, (files) => uploading.run(() => upload(files)));

  if (!body) return <Blank error={error} />;
  return (
    <>
      <Group
        title="Documents"
        about="Only this role can search them."
        action={
          <Button disabled={uploading.busy} onClick={choose}>
            {uploading.busy ? <Spinner /> : <Upload className="size-3.5" />} Upload
          </Button>
        }
      >
        <ErrorText>{uploading.error}</ErrorText>
        {body.length === 0 && <p className="text-muted">None yet. Upload text, PDF or Office files.</p>}
        {body.map(({ name, bytes, passages, at }) => (
          <div key={name} className="flex items-center gap-3">
            <FileText className="text-muted" />
            <div className="min-w-0 flex-1">
              <p className="truncate font-medium">{name}</p>
              <p className="text-xs text-muted">
                {formatSize(bytes)} · {counted(passages, 'passage')} · {formatMoment(at)}
              </p>
            </div>
            <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(name)} />
          </div>
        ))}
      </Group>
      {removing && (
        <Confirm
          title="Remove this document?"
          verb="Remove"
          onConfirm={() => change('DELETE', removing)}
          onClose={() => setRemoving(undefined)}
        >
          <p>
            The role can no longer search <span className="text-ink">{removing}</span>.
          </p>
        </Confirm>
      )}
    </>
  );
}
