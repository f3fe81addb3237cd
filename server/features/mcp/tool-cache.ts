// Each server's tools as last seen, kept in the data folder so that offering them starts no process.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { DataFolder } from '../../platform/data/data-folder.ts';

const RemoteTool = z.object({
  name: z.string(),
  description: z.string().optional(),
  inputSchema: z.record(z.string(), z.unknown()),
  annotations: z.object({ readOnlyHint: z.boolean().optional() }).optional(),
});
export type RemoteTool = z.infer<typeof RemoteTool>;

const FOLDER = 'mcp-tools';

export const parseTools = (json: string, change: (text: string) => string = String): RemoteTool[] =>
  z.array(RemoteTool).parse(JSON.parse(json, (_, value) => (typeof value === 'string' ? change(value) : value)));

export function readCachedTools(dataFolder: string, key: string): RemoteTool[] | undefined {
  try {
    return parseTools(readFileSync(join(dataFolder, FOLDER, `${key}.json`), 'utf8'));
  } catch {
    return undefined;
  }
}

export function cacheTools(dataFolder: string, key: string, tools: RemoteTool[]): void {
  try {
    new DataFolder(join(dataFolder, FOLDER)).write(`${key}.json`, JSON.stringify(tools));
  } catch {
    // The server is asked again at the next start.
  }
}
