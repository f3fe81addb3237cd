import { statSync } from 'node:fs';
import { z } from 'zod';
import type { Host } from '../../app/feature.ts';
import type { Tool, ToolContext, ToolResult } from '../../team/tool.ts';
import { containerOf } from '../../workspace/documents/document.ts';
import { MAX_DOCUMENT_BYTES } from '../../workspace/documents/reader.ts';
import { showDocument, showImage } from '../../workspace/documents/show.ts';
import { attachmentAt } from '../../workspace/files/attachments.ts';
import { readBytes } from '../../workspace/files/disk.ts';
import type { FileMemory } from '../../workspace/files/file-memory.ts';
import { imageFormatOf } from '../../workspace/files/images.ts';
import { similarNames } from '../../workspace/files/lookalikes.ts';
import { requireEncoding } from '../../workspace/files/text/encodings.ts';
import { readStart, readStretch } from '../../workspace/files/text/large-files.ts';
import { decode, isBinary, MAX_FILE_BYTES } from '../../workspace/files/text/text-files.ts';
import { MAX_BYTES, MAX_LINES, withNote } from '../output/cut.ts';
import { createOutput } from '../output/output.ts';
import { OUTPUT_PREFIX } from '../output/saved-output.ts';
import { credentialCaution } from './file-tool.ts';
import { locate } from './locate.ts';

// Models often send 0 for "from the start", so it is taken as 1.
const parameters = z.object({
  path: z.string(),
  offset: z.int().optional().describe('First line, from 1; negative from the end'),
  limit: z.int().min(1).optional().describe('Lines'),
  pages: z.string().optional().describe('3, 3-5 or a sheet name'),
  // A result says when either of these is needed.
  column: z.int().min(0).optional(),
  encoding: z.string().optional(),
});
type Args = z.infer<typeof parameters>;

/** Leaves room for a document's summary, and for the pages' headings and the notes. */
const DOCUMENT_ROOM = { bytes: MAX_BYTES - 5000, lines: MAX_LINES / 2 };
const MAX_CHARACTER_BYTES = 4;

const withEncodingNote = (shown: string, encoding: string, { encoding: given }: Args): string =>
  encoding.startsWith('UTF') || given
    ? shown
    : withNote(
        shown,
        `Not UTF-8, so read as ${encoding}, which edits keep. If it is garbled, give the right encoding.`,
      );

export function readFile(host: Host, memory: FileMemory): Tool<Args> {
  const output = host.use(createOutput);

  async function readSaved(args: Args, context: ToolContext): Promise<string> {
    return output.page(await output.readSaved(context, args.path), args.path, args).shown || '[No output.]';
  }

  function readDocument(bytes: Buffer, { path, pages, offset, limit = Infinity }: Args, { signal }: ToolContext) {
    if (offset && offset < 0)
      throw new Error("A document's lines count only from 1. Give pages, or a positive offset.");
    return showDocument(bytes, {
      name: path,
      pages,
      offset,
      limit,
      most: DOCUMENT_ROOM,
      secrets: host.secrets(),
      signal,
      howToContinue: (rest) =>
        `Continue with read_file, path ${path}, ${rest.pages ? `pages ${rest.pages}, ` : ''}offset ${rest.offset}.`,
    });
  }

  async function readImage(bytes: Buffer, { path }: Args, { signal }: ToolContext): Promise<ToolResult> {
    const found = await showImage(bytes, host.secrets(), { signal });
    if (!found) throw isBinary(path);
    if ('fault' in found) throw new Error(`The image ${path} cannot be shown: ${found.fault}`);
    return { text: `${path} is an image of ${found.size}.`, images: [found.image] };
  }

  /** Such a file cannot be edited, so what was seen of it is not remembered. */
  async function readLargeText(file: string, args: Args, known: string | undefined, { signal }: ToolContext) {
    const { path, column = 0 } = args;
    if (column > MAX_FILE_BYTES)
      throw new Error('That column is too far into the line. Use run_command to cut it out.');
    const line = args.offset || 1;
    // More than a page, so that the cut is made after secrets are redacted.
    const length = (column + 2 * MAX_BYTES) * MAX_CHARACTER_BYTES;
    const found = await readStretch(file, { line, length, known, signal });
    if (!found) throw isBinary(path);
    if (found.line < line) return `[Nothing at line ${line}: ${path} ends at line ${found.line}.]`;
    const { shown } = output.page(found.text, path, { ...args, offset: 1, startsAt: found.line });
    return withEncodingNote(shown, found.encoding, args);
  }

  async function read(file: string, args: Args, context: ToolContext): Promise<ToolResult> {
    const { path } = args;
    const known = args.encoding ? requireEncoding(args.encoding) : memory.viewOf(file, context)?.assumedEncoding;
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE_BYTES) {
      const start = await readStart(file);
      if (!containerOf(start) && !imageFormatOf(start)) return readLargeText(file, args, known, context);
    }
    const bytes = readBytes(file, path, MAX_DOCUMENT_BYTES);
    if (!bytes) {
      memory.forget(file, context);
      const similar = similarNames(file).join(' or ');
      const advice = similar ? `Its folder has ${similar}.` : 'Use list_files to find the right path.';
      throw new Error(`${path} does not exist. ${advice}`);
    }
    if (containerOf(bytes)) return readDocument(bytes, args, context);
    const found = decode(bytes, known);
    if (!found) return readImage(bytes, args, context);
    const { shown, from, to } = output.page(found.text, path, args);
    const result = withEncodingNote(shown || '[The file is empty.]', found.encoding, args);
    if (result.length <= (context.room ?? Infinity)) memory.read(file, context, found, from, to);
    return result;
  }

  return {
    name: 'read_file',
    description: 'Read text, PDF, Word, PowerPoint or Excel, 2,000 lines at a time, or see an image.',
    parameters,
    access: 'read',
    async prepare(args, scope) {
      const { path } = args;
      if (path.startsWith(OUTPUT_PREFIX)) {
        const isLive = scope.isRunning?.(path.slice(OUTPUT_PREFIX.length));
        return { traits: isLive ? ['polls'] : undefined, run: (context) => readSaved(args, context) };
      }
      const place = attachmentAt(path, scope.conversation, host.dataFolder) ?? (await locate(path, scope, host));
      return {
        action: { kind: 'read', target: place.name, caution: credentialCaution(path, place) },
        run: (context) => read(place.file, args, context),
      };
    },
  };
}
