// A marketplace: a `.claude-plugin/marketplace.json` that lists plugins, and says where each one is.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import { causeOf } from '../../library/loader/files.ts';
import { readObject } from '../../library/plugins/plugin.ts';
import { isInside, realPath, tryStat } from '../../workspace/files/paths.ts';
import { type Fetched, fetchSource, isRemote, urlOf } from './source.ts';

const MARKETPLACE = '.claude-plugin/marketplace.json';

export type Entry = Record<string, unknown> & { name: string };

export interface Marketplace {
  entries: Entry[];
  /** The folder that holds the plugins whose source is a bare name. */
  pluginRoot: string;
}

const InRepository = z.object({
  source: z.enum(['github', 'url', 'git-subdir']),
  repo: z.string().optional(),
  url: z.string().optional(),
  path: z.string().optional(),
  ref: z.string().optional(),
  sha: z.string().optional(),
});

/** Undefined if the folder is no marketplace. An entry is checked only once it is chosen, so it can harm no other. */
export function readMarketplace(folder: string): Marketplace | undefined {
  const file = join(folder, MARKETPLACE);
  if (!existsSync(file)) return undefined;
  try {
    const { plugins, metadata } = readObject(file);
    if (!Array.isArray(plugins)) throw new Error('it needs a list of plugins');
    return {
      entries: plugins.filter((entry) => isObject(entry) && typeof entry.name === 'string'),
      pluginRoot: isObject(metadata) && typeof metadata.pluginRoot === 'string' ? metadata.pluginRoot : '.',
    };
  } catch (error) {
    throw new Refusal('invalid', `Its ${MARKETPLACE} cannot be read: ${causeOf(error)}.`);
  }
}

/** Gives the repository or folder that holds the entry's plugin, and the plugin's own folder within that. */
export async function fetchEntry(
  { name, source }: Entry,
  { pluginRoot }: Marketplace,
  marketplace: Fetched,
  scratch: string,
): Promise<{ fetched: Fetched; folder: string }> {
  const refusal = (why: string) => new Refusal('invalid', `The marketplace's entry for ${name} ${why}.`);
  function within(fetched: Fetched, path: string) {
    const folder = realPath(resolve(fetched.folder, path));
    if (!isInside(fetched.folder, folder)) throw refusal(`has the path ${path}, which leads outside its source`);
    if (!tryStat(folder)?.isDirectory()) throw refusal(`has the path ${path}, which is no folder`);
    return { fetched, folder };
  }
  if (!source) throw refusal('has no source');
  if (typeof source === 'string') {
    const isBareName = !source.startsWith('.') && !source.includes('/');
    return within(marketplace, isBareName ? join(pluginRoot, source) : source);
  }

  const { data } = InRepository.safeParse(source);
  if (!data) throw refusal(`has the source ${JSON.stringify(source)}, and Muster installs only from folders and git`);
  const url = urlOf(data.url ?? data.repo ?? '');
  // A stranger's list must not bring one of this machine's repositories to where agents can read it.
  const mayBeLocal = url.startsWith('file://') && !isRemote(marketplace.source);
  if (!isRemote(url) && !mayBeLocal) throw refusal('does not give the URL of a remote repository');
  return within(await fetchSource({ url, ref: data.sha ?? data.ref }, scratch), data.path ?? '.');
}
