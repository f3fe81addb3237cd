import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Settings } from '../../shared/settings.ts';
import { readApi } from '../session/api.ts';
import { refreshStatus } from '../session/session.ts';
import { useApi } from '../session/use-api.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Loading } from '../ui/empty.tsx';
import { createStore } from '../ui/store.ts';

/** Counts what has been saved, for the page to say so. */
export const saves = createStore({ count: 0 });

/** Makes a change at a route that answers with the resource as it then stands. */
export type Write = (...request: Parameters<typeof readApi>) => Promise<void>;

interface Props<Body> {
  path: string;
  children(body: Body, write: Write, reload: () => void): ReactNode;
}

/** Shows what a GET of `path` gives, once it has come. */
export function Resource<Body>({ path, children }: Props<Body>) {
  const { body, error, replace, reload } = useApi<Body>(path);
  const write: Write = async (...request) => {
    replace(await readApi<Body>(...request));
    saves.set({ count: saves.get().count + 1 });
    await refreshStatus();
  };
  if (body) return children(body, write, reload);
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

/** Takes a JSON merge patch of the settings, in which null restores a default. */
export type Change = (patch: object) => Promise<void>;

export const WithSettings = ({ children }: { children(settings: Settings, change: Change): ReactNode }) => (
  <Resource<Settings> path="settings">
    {(settings, write) => children(settings, (patch) => write('settings', 'PATCH', patch))}
  </Resource>
);
