import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Settings } from '../../shared/api/settings.ts';
import { readApi } from '../session/api.ts';
import { refreshStatus } from '../session/session.ts';
import { useWatched } from '../session/use-api.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Loading } from '../ui/empty.tsx';
import { createStore } from '../ui/store.ts';

/** The last change that was saved, for as long as the page says so. */
export const saves = createStore<{ last?: symbol }>({});

/** "Saved" must not stand beside the outcome of whatever is tried next. */
export const forgetSave = (): void => saves.set({ last: undefined });

/** Makes a change at a route that answers with the resource as it then stands. */
export type Write = (...request: Parameters<typeof readApi>) => Promise<void>;

interface Props<Body> {
  path: string;
  /** `show` is `write` for a request that saves nothing. */
  children(body: Body, write: Write, show: Write): ReactNode;
}

/** Shows what a GET of `path` gives, and follows it. */
export function Resource<Body>({ path, children }: Props<Body>) {
  const { body, error, replace, reload } = useWatched<Body>(path);
  const show: Write = async (...request) => {
    forgetSave();
    replace(await readApi<Body>(...request));
  };
  const write: Write = async (...request) => {
    await show(...request);
    saves.set({ last: Symbol() });
    await refreshStatus();
  };
  if (body) return children(body, write, show);
  if (!error) return <Loading />;
  return (
    <Empty icon={CircleAlert} title="These settings could not be read">
      <p role="alert">{error}</p>
      <Button className="mt-3 text-ink" onClick={reload}>
        Try again
      </Button>
    </Empty>
  );
}

/**
 * Takes a JSON merge patch of the settings, in which null restores a default. A patch replaces a list whole, so one
 * that changes a list is made from the settings as they are now: another tab or an editor may have added to it.
 */
export type Change = (patch: Patch | ((now: Settings) => Patch | Promise<Patch>)) => Promise<void>;
export type Patch = Record<string, unknown>;

const requestFor = async (patch: Parameters<Change>[0]): Promise<Parameters<Write>> => [
  'settings',
  'PATCH',
  typeof patch === 'function' ? await patch(await readApi('settings')) : patch,
];

/** For a screen that does not show the settings. */
export const changeSettings: Change = async (patch) => readApi(...(await requestFor(patch)));

export const WithSettings = ({ children }: { children(settings: Settings, change: Change): ReactNode }) => (
  <Resource<Settings> path="settings">
    {(settings, write) => children(settings, async (patch) => write(...(await requestFor(patch))))}
  </Resource>
);
