// A server's resources, as two more tools of that server. Roles, permissions and the search then treat them as any other.
import { z } from 'zod';
import { type RemoteTool, usable } from '../connection/offer.ts';
import { type Answer, listAll } from '../connection/requests.ts';

export type Send = (method: string, params: Answer) => Promise<Answer>;

const annotations = { readOnlyHint: true };

const LIST: RemoteTool = {
  name: 'list_resources',
  description: 'List this server’s resources (documents and data), and the templates for the URIs of others.',
  inputSchema: { type: 'object' },
  annotations,
};
const READ: RemoteTool = {
  name: 'read_resource',
  description: 'Read one of this server’s resources.',
  inputSchema: { type: 'object', properties: { uri: { type: 'string' } }, required: ['uri'] },
  annotations,
};
export const RESOURCE_TOOLS = [LIST, READ];

const text = z.string().optional().catch(undefined);
const Listed = usable(z.object({ uri: text, uriTemplate: text, name: text, description: text }));

/** Answers a call of one of `RESOURCE_TOOLS`, as the server would that of a tool. */
export async function callResourceTool(tool: RemoteTool, { uri }: Answer, send: Send): Promise<Answer> {
  if (tool === READ) {
    const { contents } = await send('resources/read', { uri });
    return { content: [contents ?? []].flat().map((resource) => ({ type: 'resource', resource })) };
  }
  const resources = await listAll('resources', (page) => send('resources/list', page));
  // Many servers do not know this request.
  const templates = await listAll('resourceTemplates', (page) => send('resources/templates/list', page)).catch(
    () => [],
  );
  const lines = Listed.parse([...resources, ...templates]).map(({ uri, uriTemplate, name, description }) =>
    [uri ?? uriTemplate, name, description].filter(Boolean).join(' | '),
  );
  return { content: [{ type: 'text', text: lines.join('\n') || 'It lists no resources.' }] };
}
