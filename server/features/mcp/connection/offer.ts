// What each server offered when it was last seen. It is kept in the data folder, so that offering it starts no process.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { writePrivately } from '../../../platform/data/write-privately.ts';
import { redact } from '../../../platform/secrets/secrets.ts';

const optionalText = z.string().optional().catch(undefined);

/** A list in which an item that cannot be used costs only itself. */
export const usable = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z
    .array(z.unknown())
    .catch([])
    .transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []));

const RemoteTool = z.object({
  name: z.string().min(1),
  description: optionalText,
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
  annotations: z.object({ readOnlyHint: z.boolean().optional() }).optional().catch(undefined),
});
export type RemoteTool = z.infer<typeof RemoteTool>;

const RemotePrompt = z.object({
  name: z.string().min(1),
  description: optionalText,
  arguments: usable(z.object({ name: z.string(), required: z.boolean().catch(false) })),
});
export type RemotePrompt = z.infer<typeof RemotePrompt>;

export const Offer = z.object({
  instructions: optionalText,
  tools: usable(RemoteTool),
  prompts: usable(RemotePrompt),
  hasResources: z.boolean(),
});
export type Offer = z.infer<typeof Offer>;
/** As a server gave it. */
export type GivenOffer = Record<keyof Offer, unknown>;

const fileOf = (dataFolder: string, key: string): string => join(dataFolder, 'mcp-tools', `${key}.json`);

/** A copy of what a server said, without the secrets in any of its texts. */
export const redactIn = <Said>(said: Said, secrets: readonly string[]): Said =>
  JSON.parse(JSON.stringify(said), (_, value) => (typeof value === 'string' ? redact(value, secrets) : value));

export const readCachedOffer = (dataFolder: string, key: string): Offer | undefined =>
  unlessFails(() => Offer.parse(JSON.parse(readFileSync(fileOf(dataFolder, key), 'utf8'))));

/** If this fails, the server is asked again at the next start. */
export const cacheOffer = (dataFolder: string, key: string, offer: Offer): void =>
  unlessFails(() => writePrivately(fileOf(dataFolder, key), JSON.stringify(offer)));
