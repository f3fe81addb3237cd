import { Brain } from 'lucide-react';
import type { MemoryFile, MemoryScope } from '../../shared/api/library/memory.ts';
import { inWorkspace, readApi } from '../session/api.ts';
import { useWatched } from '../session/use-api.ts';
import { Button } from '../ui/button.tsx';
import { Blank, Empty } from '../ui/empty.tsx';
import { ErrorText, renamed } from '../ui/field.tsx';
import { counted } from '../ui/format.ts';
import { useAction } from '../ui/use-action.ts';
import { Discard, Outdated } from './draft-controls.tsx';
import { drafts, keepDraft, settleDraft } from './drafts.ts';
import { FileHeading, FileRow } from './file-parts.tsx';
import { SourceField } from './source-field.tsx';
import { useRemembered } from './use-remembered.ts';

const SCOPES: Record<MemoryScope, { title: string; about: string }> = {
  workspace: { title: 'This workspace', about: 'For your conversations here' },
  user: { title: 'About you', about: 'For your conversations in every workspace' },
  shared: { title: 'Shared', about: 'For everyone’s conversations here' },
  role: { title: 'Role', about: 'For this role in your conversations' },
};

const titleOf = ({ scope, role }: MemoryFile): string => role ?? SCOPES[scope].title;
const sizeOf = ({ text }: MemoryFile): string =>
  text.trim() ? counted(text.trim().split(/\n\s*/).length, 'note') : '';

export function MemoryView({ workspace }: { workspace: string }) {
  const route = inWorkspace('memory', workspace);
  const { body: files, error, reload, replace } = useWatched<MemoryFile[]>(route);
  const [opened, open] = useRemembered('memory');
  const current = files?.find(({ file }) => file === opened);

  async function save({ scope, role = '', file }: MemoryFile, text: string, version: string): Promise<void> {
    const request = readApi<MemoryFile[]>(`${route}&${new URLSearchParams({ scope, role })}`, 'PUT', { text, version });
    request.catch(reload);
    const saved = await request.catch((failure) => Promise.reject(renamed(failure, () => 'The text')));
    replace(saved);
    settleDraft(file, text, saved.find((one) => one.file === file) ?? { file, version });
  }

  if (!files) return <Blank error={error} />;
  return (
    <div className="flex min-h-0 flex-1">
      <nav
        aria-label="Files"
        className={`min-w-0 shrink-0 overflow-y-auto p-2 max-lg:flex-1 lg:w-72 lg:border-r ${current ? 'max-lg:hidden' : ''}`}
      >
        {files.map((one) => (
          <FileRow
            key={one.file}
            file={one.file}
            name={titleOf(one)}
            about={SCOPES[one.scope].about}
            isOpen={one === current}
            onOpen={open}
          >
            <span className="text-xs text-muted">{one.error ? 'Unreadable' : sizeOf(one)}</span>
          </FileRow>
        ))}
      </nav>
      {current ? (
        <MemoryEditor key={current.file} saved={current} workspace={workspace} onSave={save} onBack={() => open('')} />
      ) : (
        <div className="grid flex-1 place-items-center pb-24 max-lg:hidden">
          <Empty icon={Brain} title="Memory">
            <p>Notes that the team keeps for later conversations. Choose a file to read, correct or add to them.</p>
          </Empty>
        </div>
      )}
    </div>
  );
}

interface EditorProps {
  saved: MemoryFile;
  workspace: string;
  onSave(file: MemoryFile, text: string, version: string): Promise<void>;
  onBack(): void;
}

function MemoryEditor({ saved, workspace, onSave, onBack }: EditorProps) {
  const { file } = saved;
  const draft = drafts.use('byFile')[file];
  const { text, version = saved.version } = draft ?? saved;
  const { busy, error, run } = useAction();
  const outdated = !busy && version !== saved.version;
  const savable = draft && !busy && !outdated;
  const keep = (text: string, version: string) =>
    keepDraft(file, text === saved.text ? undefined : { kind: 'memory', workspace, text, version });
  const save = () => savable && run(() => onSave(saved, text, version));

  return (
    <section aria-label={titleOf(saved)} className="flex min-w-0 flex-1 flex-col">
      <header className="flex shrink-0 items-center gap-2 border-b p-3 lg:px-5">
        <FileHeading name={titleOf(saved)} path={file} onBack={onBack} />
      </header>
      {outdated && <Outdated current={saved.text} onKeep={() => keep(text, saved.version)} />}
      <SourceField text={text} isNew={!saved.text} onChange={(next) => keep(next, version)} onSave={save} />
      <footer className="flex shrink-0 items-center gap-1.5 border-t px-3 py-2 lg:px-5">
        <div className="min-w-0 flex-1">
          <p className="text-sm text-muted">Each line is a note.</p>
          <ErrorText>{saved.error ?? (draft && !outdated ? error : undefined)}</ErrorText>
        </div>
        {draft && <Discard file={file} />}
        <Button look="primary" disabled={!savable} onClick={save}>
          Save
        </Button>
      </footer>
    </section>
  );
}
