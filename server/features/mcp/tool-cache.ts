// Each server's tools as last seen, kept in the data folder so that offering them starts no process.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { writePrivately } from '../../platform/data/write-privately.ts';

const RemoteTool = z.object({
  name: z.string(),
  description: z.string().optional(),
  inputSchema: z.record(z.string(), z.unknown()),
  annotations: z.object({ readOnlyHint: z.boolean().optional() }).optional(),
});
export type RemoteTool = z.infer<typeof RemoteTool>;

const fileOf = (dataFolder: string, key: string): string => join(dataFolder, 'mcp-tools', `${key}.json`);

export const parseTools = (json: string, change: (text: string) => string = String): RemoteTool[] =>
  z.array(RemoteTool).parse(JSON.parse(json, (_, value) => (typeof value === 'string' ? change(value) : value)));

export const readCachedTools = (dataFolder: string, key: string): RemoteTool[] | undefined =>
  unlessFails(() => parseTools(readFileSync(fileOf(dataFolder, key), 'utf8')));

/** If this fails, the server is asked again at the next start. */
export const cacheTools = (dataFolder: string, key: string, tools: RemoteTool[]): void =>
  unlessFails(() => writePrivately(fileOf(dataFolder, key), JSON.stringify(tools)));
