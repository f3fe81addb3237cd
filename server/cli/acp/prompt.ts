import { basename, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { Attachment } from '../../../shared/api/files.ts';
import { fenced } from '../../../shared/transcript/markdown-text.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { fetchJson } from '../fetch-json.ts';

/** A file as the team's tools name it. Editors put the lines of a selection after a `#`. */
function nameOf(uri: string, cwd: string): string {
  if (!uri.startsWith('file:///')) return uri;
  const path = fileURLToPath(uri);
  const inside = relative(cwd, path) || '.';
  return (inside.startsWith('..') ? path : inside) + new URL(uri).hash;
}

/** A prompt as one message. Files are named where they were mentioned, and the text that came with them follows. */
export async function messageFrom(blocks: ContentBlock[], cwd: string, conversation: string, address: Address) {
  let words = '';
  const quotes: string[] = [];
  const attachments: string[] = [];

  async function attach(name: string, base64: string): Promise<void> {
    const route = `/conversations/${conversation}/attachments?${new URLSearchParams({ name })}`;
    attachments.push((await fetchJson<Attachment>(address, route, Buffer.from(base64, 'base64'))).path);
  }

  for (const block of blocks) {
    if (block.type === 'text') words += block.text;
    else if (block.type === 'resource_link') words += ` ${nameOf(block.uri, cwd)} `;
    else if (block.type === 'image') await attach(`image.${basename(block.mimeType)}`, block.data);
    else if (block.type === 'resource') {
      const { resource } = block;
      const name = nameOf(resource.uri, cwd);
      words += ` ${name} `;
      if ('text' in resource) quotes.push(`${name}:\n${fenced(resource.text)}`);
      else await attach(basename(name), resource.blob);
    } else throw new Error(`Muster takes no ${block.type} in a prompt.`);
  }
  const text = [words.trim(), ...quotes].join('\n\n');
  return attachments.length > 0 ? { text: text || 'See what is attached.', attachments } : { text };
}
