// A server's answer as a model is told it.
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Image } from '../../../shared/protocol/records.ts';
import type { ToolResult } from '../../team/tool.ts';
import { showImage } from '../../workspace/documents/show.ts';
import { withoutCorruptChunks } from './png.ts';

const MAX_IMAGES = 8;

/** Throws if the server says that the call failed. */
export async function toResult(
  { content, structuredContent, isError }: CallToolResult,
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

  function textOf(part: CallToolResult['content'][number]): string | Promise<string> {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[A link to ${part.name}: ${part.uri}]`;
    if (part.type !== 'resource') return attach(part.data, part.type === 'image' ? 'An image' : 'A sound');
    const { resource } = part;
    return 'text' in resource ? `[${resource.uri}]\n${resource.text}` : attach(resource.blob, resource.uri);
  }

  const parts: string[] = [];
  for (const part of content) parts.push(await textOf(part));
  // A server that sends text as well is meant to repeat the structure in it.
  if (structuredContent !== undefined && !content.some(({ type }) => type === 'text'))
    parts.push(JSON.stringify(structuredContent));
  const text = parts.join('\n') || 'The tool returned nothing.';
  if (isError) throw new Error(text);
  return images.length > 0 ? { text, images } : text;
}
