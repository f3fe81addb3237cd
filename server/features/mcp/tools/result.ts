// A server's answer as a model is told it. An odd part costs only itself.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Image } from '../../../../shared/protocol/records.ts';
import { tryParseJson } from '../../../../shared/util/unless-fails.ts';
import type { ToolResult } from '../../../team/tool.ts';
import { showImage } from '../../../workspace/documents/show.ts';
import type { Answer } from '../connection/requests.ts';
import { withoutCorruptChunks } from './png.ts';

const MAX_IMAGES = 8;

const Part = z.union([
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('resource_link'), name: z.string(), uri: z.string(), description: z.string().optional() }),
  z.object({ type: z.enum(['image', 'audio']), data: z.string() }),
  z.object({
    type: z.literal('resource'),
    resource: z.union([
      z.object({ uri: z.string(), text: z.string() }),
      z.object({ uri: z.string(), blob: z.string() }),
    ]),
  }),
]);

/** Whether `texts` say all that `structure` does: as JSON or, as servers wrap a plain result, as its only field. */
function repeats(texts: string[], structure: unknown): boolean {
  const [only, another] = Object.values(Object(structure));
  const forms = another === undefined ? [structure, only] : [structure];
  const readings = [...texts, ...texts.map((text) => tryParseJson(text))];
  return forms.some((form) => form !== undefined && readings.some((reading) => isDeepStrictEqual(reading, form)));
}

/** Throws if the server says that the call failed. */
export async function toResult(
  { content, structuredContent, isError }: Answer,
  secrets: readonly string[],
): Promise<ToolResult> {
  const images: Image[] = [];

  async function attach(base64: string, label: string): Promise<string> {
    const found = await showImage(withoutCorruptChunks(Buffer.from(base64, 'base64')), secrets);
    if (!found) return `[${label} is left out: it is neither text nor an image that models take.]`;
    if ('fault' in found) return `[${label} is left out: ${found.fault}]`;
    if (images.length === MAX_IMAGES) return `[${label} is left out: only ${MAX_IMAGES} are shown.]`;
    images.push(found.image);
    return `[${label}, ${found.size}]`;
  }

  function textOf(given: unknown): string | Promise<string> {
    const { data: part } = Part.safeParse(given);
    if (!part) return typeof given === 'string' ? given : JSON.stringify(given);
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[A link to ${part.name}: ${part.uri}] ${part.description ?? ''}`.trim();
    if (part.type !== 'resource') return attach(part.data, part.type === 'image' ? 'An image' : 'A sound');
    const { resource } = part;
    return 'text' in resource ? `[${resource.uri}]\n${resource.text}` : attach(resource.blob, resource.uri);
  }

  const given = [content ?? []].flat();
  const parts: string[] = [];
  for (const part of given) parts.push(await textOf(part));
  const isRepeated = repeats(parts, structuredContent) || isDeepStrictEqual(structuredContent, { content: given });
  if (structuredContent !== undefined && structuredContent !== null && !isRepeated)
    parts.push(JSON.stringify(structuredContent));
  const text = parts.join('\n') || 'The tool returned nothing.';
  if (isError) throw new Error(text);
  return images.length > 0 ? { text, images } : text;
}
