import { normalize } from 'node:path';
import { z } from 'zod';
import type { Host } from '../../app/feature.ts';
import type { Tool, ToolContext, ToolResult } from '../../team/tool.ts';
import { readBytes } from '../../workspace/files/disk.ts';
import type { FileMemory } from '../../workspace/files/file-memory.ts';
import { asImage } from '../../workspace/files/images.ts';
import { confine } from '../../workspace/files/paths.ts';
import { decode, isBinary, MAX_FILE_BYTES } from '../../workspace/files/text-files.ts';
import { ATTACHMENTS } from '../../workspace/permissions/protected.ts';
import { withNote } from '../output/cut.ts';
import { createOutput } from '../output/output.ts';
import { OUTPUT_PREFIX } from '../output/saved-output.ts';
import { credentialCaution } from './file-tool.ts';

// Models often send 0 for "from the start", so it is taken as 1.
const parameters = z.object({
  path: z.string().describe('Relative to the workspace'),
  offset: z.int().min(0).optional().describe('First line, from 1'),
  limit: z.int().min(1).optional().describe('Number of lines'),
  column: z.int().min(0).optional().describe('Only to continue a cut line'),
});
type Args = z.infer<typeof parameters>;

const NOT_UTF8 = 'This file is not UTF-8, so each byte is shown as its Latin-1 character. Edits keep the other bytes.';

function showImage(bytes: Buffer, path: string, secrets: readonly string[]): ToolResult {
  const found = asImage(bytes, secrets);
  if (!found) throw isBinary(path);
  if ('fault' in found) throw new Error(`The image ${path} cannot be shown: ${found.fault}`);
  return { text: `${path} is an image of ${found.width} by ${found.height} pixels.`, images: [found.image] };
}

export function readFile(host: Host, memory: FileMemory): Tool<Args> {
  const output = host.use(createOutput);

  async function readSaved(args: Args, context: ToolContext): Promise<string> {
    return output.page(await output.readSaved(context, args.path), args.path, args).shown || '[No output.]';
  }

  async function read(file: string, args: Args, context: ToolContext): Promise<ToolResult> {
    const { path } = args;
    const bytes = readBytes(file, path, MAX_FILE_BYTES);
    if (!bytes) {
      memory.forget(file, context);
      throw new Error(`${path} does not exist. Use list_files to find the right path.`);
    }
    const found = decode(bytes);
    if (!found) return showImage(bytes, path, host.secrets());
    const { shown, from, to } = output.page(found.text, path, args);
    memory.read(file, context, found.text, from, to);
    return found.encoding === 'Latin-1' ? withNote(shown, NOT_UTF8) : shown || '[The file is empty.]';
  }

  return {
    name: 'read_file',
    description: 'Read a text file, up to 2,000 lines or 50 KB at a time, or see an image.',
    parameters,
    access: 'read',
    prepare(args, scope) {
      const { path } = args;
      if (path.startsWith(OUTPUT_PREFIX)) {
        const isLive = scope.isRunning?.(path.slice(OUTPUT_PREFIX.length));
        return { traits: isLive ? ['polls'] : undefined, run: (context) => readSaved(args, context) };
      }
      // Git ignores attachments, so a checkout has none of its own.
      const isAttached = scope.checkout && normalize(path).startsWith(`${ATTACHMENTS}/`);
      const place = confine(path, isAttached ? { workspace: scope.project } : scope, host.dataFolder);
      return {
        action: { kind: 'read', target: place.name, caution: credentialCaution(path, place) },
        run: (context) => read(place.file, args, context),
      };
    },
  };
}
