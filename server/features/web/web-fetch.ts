import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import type { Tool, ToolContext } from '../../team/tool.ts';
import { containerOf } from '../../workspace/documents/document.ts';
import { showDocument, showImage } from '../../workspace/documents/show.ts';
import { type Download, download } from './download.ts';
import { endpointOf, webUrl } from './endpoints.ts';
import { markEchoedUrls, markForeignUrls } from './known-urls.ts';
import { toMarkdown } from './markdown.ts';
import type { WebPolicy } from './policy.ts';
import { routeForSecret, withSecrets } from './secrets.ts';

const parameters = z.object({
  url: z.string(),
  headers: z.object({}).catchall(z.string()).optional(),
  pages: z.string().optional(),
});
type Args = z.infer<typeof parameters>;

const MAX_REDIRECTS = 10;
/** What does not fit in one result is saved, so the agent reads on without another download. */
const DOCUMENT_ROOM = { bytes: 1024 * 1024, lines: Infinity };

/** Follows redirects, and has the policy judge each step. */
async function follow({ url: given, headers: written = {} }: Args, context: ToolContext, policy: WebPolicy) {
  const grant = policy.grantOf(context);
  const first = webUrl(given);
  let known = context.knowsUrl(first.href);
  // The fragment is never sent, and would otherwise come back in the page's links.
  first.hash = '';
  known = (known || context.knowsUrl(first.href)) && Object.keys(written).length === 0;

  const headers = Object.fromEntries(
    Object.entries(written).map(([name, value]) => [name.toLowerCase(), grant.fill(value)]),
  );
  let url = await withSecrets(first, context, policy);
  const secretInHeaders = Object.values(written).some((value) => grant.fill(value) !== value);
  const usesSecret = secretInHeaders || url !== first;

  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const isSameOrigin = url.origin === first.origin;
    const holdsSecret = (isSameOrigin && secretInHeaders) || (usesSecret && grant.hide(url.href) !== url.href);
    const route = await (holdsSecret
      ? routeForSecret(url, context, policy)
      : policy.request(endpointOf(url), context, known));
    const response = await download(url, route, isSameOrigin ? headers : {}, context.signal);
    if (!response.location) return { response, url, zone: route.zone, redirects, known };
    // The team's own server could send a known URL on to one that the team made up.
    known &&= route.zone === 'public';
    url = webUrl(response.location, url);
  }
  throw new Error(`Gave up after ${MAX_REDIRECTS} redirects.`);
}

async function textOf({ type, body }: Download, url: URL, context: ToolContext, policy: WebPolicy): Promise<string> {
  const { decodeBuffer } = await import('encoding-sniffer');
  const isHtml = /^(text\/html|application\/xhtml)/i.test(type);
  const charset = /charset="?([\w:.-]+)/i.exec(type)?.[1] ?? (isHtml ? undefined : 'utf-8');
  const text = decodeBuffer(body, { transportLayerEncodingLabel: charset, defaultEncoding: 'utf-8' });
  if (text.includes('\0'))
    throw new Refusal('invalid', `This is a binary file (${type}, ${body.length} bytes), which web_fetch cannot read.`);
  // Secrets are hidden first, because conversion may reshape them.
  const { hide } = policy.grantOf(context);
  return isHtml ? toMarkdown(hide(text), url, context.signal) : hide(text);
}

/** A document is known by its content, since servers often call it a stream of bytes. */
function documentOf(body: Buffer, { pages }: Args, { signal }: ToolContext, secrets: readonly string[]) {
  const howToContinue = (rest: { pages?: string }): string =>
    `To read on, ${rest.pages ? `fetch later pages (${rest.pages} are left), or ` : ''}download the file and use read_file.`;
  return showDocument(body, { name: 'The file', pages, most: DOCUMENT_ROOM, secrets, signal, howToContinue });
}

export const webFetch = (policy: WebPolicy, secrets: () => readonly string[]): Tool<Args> => ({
  name: 'web_fetch',
  description: 'Read a page or document as Markdown.',
  parameters,
  access: 'read',
  prepare: (args) => ({
    traits: ['finds-urls'],
    async run(context) {
      const { response, url, zone, redirects, known } = await follow(args, context, policy);
      const { status, body } = response;
      if (status >= 300) {
        const said = await textOf(response, url, context, policy).catch(() => '');
        throw new Error(`${url.host} answered ${status} ${STATUS_CODES[status] ?? ''}.\n${clip(said, 1000)}`.trim());
      }
      const found = await showImage(body, secrets(), { signal: context.signal });
      if (found && 'fault' in found) throw new Error(`The image cannot be shown: ${found.fault}`);
      if (found) return { text: `An image of ${found.size}.`, images: [found.image] };
      const read = await (containerOf(body)
        ? documentOf(body, args, context, secrets())
        : textOf(response, url, context, policy));
      const { text: given, images } = typeof read === 'string' ? { text: read, images: undefined } : read;
      const content = policy.grantOf(context).hide(given) || '[The response is empty.]';
      const text = redirects > 0 ? `[Redirected to ${url.href} ]\n\n${content}` : content;
      const { pathname, search } = webUrl(args.url);
      const sent = [pathname, search, ...Object.entries(args.headers ?? {}).flat()].join(' ');
      const marked = zone !== 'public' ? markForeignUrls(text, url) : known ? text : markEchoedUrls(text, sent);
      return images ? { text: marked, images } : marked;
    },
  }),
});
