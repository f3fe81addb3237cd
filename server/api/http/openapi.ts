import type { RouterRoute } from 'hono/types';
import { z } from 'zod';
import { version } from '../../../package.json';
import * as changes from '../../../shared/api/changes.ts';
import * as api from '../../../shared/api/conversations.ts';
import * as studio from '../../../shared/api/library/studio.ts';
import * as mcp from '../../../shared/api/mcp.ts';
import * as models from '../../../shared/api/models.ts';
import * as schedules from '../../../shared/api/schedules.ts';
import { Settings } from '../../../shared/api/settings.ts';
import * as tokens from '../../../shared/api/tokens.ts';
import { Fault } from '../../../shared/protocol/frames.ts';
import { Usage } from '../../../shared/protocol/records.ts';
import { type Content, declarationOf, type Route } from '../../platform/route.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;

const exported = { ...api, ...changes, ...mcp, ...models, ...schedules, ...studio, ...tokens, Fault, Settings, Usage };
const names = new Map<unknown, string>(Object.entries(exported).map(([name, schema]) => [schema, name]));
const schemas: Record<string, JsonSchema> = {};

/** The heading of a route, by the first part of its path. A part that is not listed is its own heading. */
const TOPICS: Record<string, string[]> = {
  Server: ['healthz', 'readyz', 'status', 'openapi.json', 'sandbox', 'settings'],
  Conversations: ['conversations', 'search'],
  'Roles, skills and workflows': ['roles', 'skills', 'workflows'],
  'MCP servers': ['mcp'],
  Schedules: ['schedules', 'webhooks'],
};

function topicOf(path: string): string {
  const [, first = ''] = path.replace(/^\/api/, '').split('/');
  const listed = Object.keys(TOPICS).find((topic) => TOPICS[topic]?.includes(first));
  return listed ?? first.charAt(0).toUpperCase() + first.slice(1);
}

/** Moves a schema that has a name to `schemas`, and leaves a reference in its place. */
function refer({ zodSchema, jsonSchema }: { zodSchema: unknown; jsonSchema: JsonSchema }): void {
  const name = names.get(zodSchema);
  if (!name) return;
  // A shallow copy, because zod may not have finished writing the fields' own schemas.
  schemas[name] = { ...jsonSchema };
  for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
  jsonSchema.$ref = `#/components/schemas/${name}`;
}

/** As input, so that a request may leave out what has a default, and a response may gain fields. */
function jsonSchema(schema: z.ZodType, override?: typeof refer): JsonSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', override });
  return rest;
}

const contentOf = (given: Content | Content[]): object =>
  Object.fromEntries(
    [given]
      .flat()
      .map((one) => (typeof one === 'string' ? [one, {}] : ['application/json', { schema: jsonSchema(one, refer) }])),
  );

function operationOf(path: string, { who, summary, query, body, response, status = 200 }: Route): object {
  const { properties = {}, required = [] } = query ? jsonSchema(query) : {};
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    schema,
  }));
  return {
    tags: [topicOf(path)],
    summary,
    security: who === 'anyone' ? [] : [{ token: [who] }],
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: contentOf(body) },
    responses: {
      [status]: { description: 'Done.', content: contentOf(response) },
      default: who === 'anyone' ? undefined : { $ref: '#/components/responses/Failure' },
    },
  };
}

/** Describes those of a router's routes that have a declaration. */
export function openApiDocument(routes: RouterRoute[]): object {
  const paths: Record<string, Record<string, object>> = {};
  const topics = new Set<string>();
  for (const { method, path, handler } of routes) {
    const route = declarationOf(handler);
    if (!route) continue;
    const template = path.replace(/:(\w+)/g, '{$1}');
    const operationId = `${method} ${path.replace('/api/', '')}`
      .toLowerCase()
      .replace(/\W+(\w)/g, (_, letter: string) => letter.toUpperCase());
    paths[template] = { ...paths[template], [method.toLowerCase()]: { operationId, ...operationOf(path, route) } };
    topics.add(topicOf(path));
  }
  const description =
    "The HTTP routes. Conversations are driven through the WebSocket at /ws, which Muster's protocol reference describes.";
  const token = {
    type: 'http',
    scheme: 'bearer',
    description: 'Each operation names the least access that it needs: viewer, operator or owner.',
  };
  return {
    openapi: '3.1.0',
    info: { title: 'Muster', version, description },
    tags: [...topics].map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { token },
      schemas,
      responses: { Failure: { description: 'Refused or failed.', content: contentOf(z.object({ error: Fault })) } },
    },
  };
}
