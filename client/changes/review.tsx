import { ChevronDown, ChevronUp, Undo2 } from 'lucide-react';
import { use, useState, useSyncExternalStore } from 'react';
import type { FileChange } from '../../shared/api/changes.ts';
import { whyNotAttend, whyNotRewind } from '../../shared/protocol/rights.ts';
import { ConversationContext, useMay } from '../conversation/context.ts';
import { callApi } from '../session/api.ts';
import { ownKey } from '../session/own-key.ts';
import { Name } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Blank } from '../ui/empty.tsx';
import { Select } from '../ui/field.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { Sheet } from '../ui/sheet.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { BranchName } from './branch-name.tsx';
import { FileList } from './file-list.tsx';
import { ReviewDiff } from './review-diff.tsx';
import { SendComments } from './send-comments.tsx';
import { ShipButtons } from './ship/ship-buttons.tsx';

type Layout = 'unified' | 'split';

/** Below this, Tailwind's `md`, there is no room for two sides. */
const wide = matchMedia('(min-width: 48rem)');

function watchWidth(listener: () => void): () => void {
  wide.addEventListener('change', listener);
  return () => wide.removeEventListener('change', listener);
}

const useIsWide = (): boolean => useSyncExternalStore(watchWidth, () => wide.matches);

interface Props {
  files: FileChange[];
  /** Why the files cannot be listed. */
  error?: string;
  onChanged(): void;
  onClose(): void;
}

/** Every changed file beside the diff of one, and below them what can be done with the work. */
export function Review({ files: all, error, onChanged, onClose }: Props) {
  const displayName = useDisplayName();
  const [agent, setAgent] = useState('');
  const [chosen, setChosen] = useState<string>();
  const [layout, setLayout] = useState<Layout>(localStorage.getItem(ownKey('diff')) === 'split' ? 'split' : 'unified');
  const isWide = useIsWide();
  const authors = [...new Set([...all.flatMap(({ agents = [] }) => agents), agent])].filter(Boolean);
  const files = agent ? all.filter(({ agents }) => agents?.includes(agent)) : all;
  const place = Math.max(
    files.findIndex(({ path }) => path === chosen),
    0,
  );
  const file = files[place];

  function chooseLayout(next: Layout): void {
    localStorage.setItem(ownKey('diff'), next);
    setLayout(next);
  }
  const heading = (
    <>
      <h2 className="font-medium">Review</h2>
      <span className="flex min-w-0 flex-1 max-sm:invisible">
        <BranchName />
      </span>
      {authors.length > 1 && (
        <Select
          aria-label="Changed by"
          className="w-auto! max-w-44"
          value={agent}
          onChange={(event) => setAgent(event.target.value)}
          options={[['', 'By anyone'], ...authors.map((name) => [name, `By ${displayName(name)}`] as const)]}
        />
      )}
      <span className="max-md:hidden">
        <Tabs<Layout>
          label="Layout"
          value={layout}
          onChange={chooseLayout}
          tabs={[
            ['unified', 'Unified'],
            ['split', 'Side by side'],
          ]}
        />
      </span>
    </>
  );
  return (
    <Sheet label="Review" wide heading={heading} onClose={onClose}>
      <div className="flex min-h-0 flex-1">
        <div className="w-72 shrink-0 border-r bg-panel p-1.5 max-md:hidden">
          <FileList
            label="Files to review"
            files={files}
            current={file?.path}
            onChoose={({ path }) => setChosen(path)}
          />
        </div>
        <div className="flex min-w-0 flex-1 flex-col">
          {file ? (
            <>
              <FileBar files={files} place={place} onChoose={setChosen} onChanged={onChanged} />
              <section aria-label="Diff" className="min-h-0 flex-1">
                <ReviewDiff key={file.path} path={file.path} split={layout === 'split' && isWide} />
              </section>
            </>
          ) : (
            <Blank error={error}>No file has changed.</Blank>
          )}
        </div>
      </div>
      <footer className="flex min-h-14 shrink-0 flex-wrap items-center gap-2 border-t px-3 py-2 empty:hidden">
        <SendComments />
        {useMay(whyNotAttend) && <ShipButtons />}
      </footer>
    </Sheet>
  );
}

interface BarProps extends Pick<Props, 'files' | 'onChanged'> {
  place: number;
  onChoose(path?: string): void;
}

function FileBar({ files, place, onChoose, onChanged }: BarProps) {
  const live = use(ConversationContext);
  // The list may change while the question is open.
  const [reverting, setReverting] = useState<FileChange>();
  const file = files[place] as FileChange;
  const [previous, next] = [files[place - 1]?.path, files[place + 1]?.path];
  async function revert({ path, contested }: FileChange): Promise<void> {
    await callApi(`conversations/${live.id}/revert`, 'POST', { path, overwrite: contested });
    onChoose(next ?? previous);
    onChanged();
  }
  return (
    <div className="flex h-11 shrink-0 items-center gap-1 border-b px-3 text-sm">
      {useIsWide() ? (
        <h3 className="truncate font-medium">{file.path}</h3>
      ) : (
        <Select
          aria-label="File"
          className="min-w-0"
          value={file.path}
          onChange={(event) => onChoose(event.target.value)}
          options={files.map(({ path }) => [path, path])}
        />
      )}
      <span className="ml-2 flex flex-1 gap-2 text-xs max-md:hidden">
        {file.agents?.map((name) => (
          <Name key={name} name={name} />
        ))}
      </span>
      <IconButton icon={ChevronUp} label="Previous file" disabled={!previous} onClick={() => onChoose(previous)} />
      <IconButton icon={ChevronDown} label="Next file" disabled={!next} onClick={() => onChoose(next)} />
      {useMay(whyNotRewind) && (
        <Button small look="quiet" onClick={() => setReverting(file)}>
          <Undo2 /> <span className="max-sm:sr-only">Revert file</span>
        </Button>
      )}
      {reverting && (
        <Confirm
          title="Revert this file?"
          verb="Revert"
          onConfirm={() => revert(reverting)}
          onClose={() => setReverting(undefined)}
        >
          <p>
            <b className="font-medium wrap-anywhere text-ink">{reverting.path}</b>{' '}
            {reverting.kind === 'added'
              ? 'will be deleted, since the team added it.'
              : 'will go back to how it was before the team changed it.'}
          </p>
          {reverting.contested && (
            <p className="text-warn">Someone else may have changed it too, and that goes as well.</p>
          )}
        </Confirm>
      )}
    </div>
  );
}
