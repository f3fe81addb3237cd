import { z } from 'zod';
import { version } from '../../package.json';
import { ERROR_CODES } from '../../shared/refusal.ts';
import { type Content, ROUTES, type Route } from '../../shared/routes.ts';

const Failure = z.object({ error: z.object({ code: z.enum(ERROR_CODES), message: z.string() }) });

/** A request may leave out what has a default. Responses are described the same way, so that they may gain fields. */
function jsonSchema(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

const contentOf = (given: Content | Content[]): object =>
  Object.fromEntries(
    [given]
      .flat()
      .map((one) => (typeof one === 'string' ? [one, {}] : ['application/json', { schema: jsonSchema(one) }])),
  );

function operationOf(topic: string, path: string, { who, summary, query, body, response }: Route): object {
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
    tags: [topic],
    summary,
    security: who === 'anyone' ? [] : [{ token: [who] }],
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: contentOf(body) },
    responses: {
      200: { description: 'Done.', content: contentOf(response) },
      default: who === 'anyone' ? undefined : { $ref: '#/components/responses/Failure' },
    },
  };
}

export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [topic, routes] of Object.entries(ROUTES))
    for (const [name, route] of Object.entries(routes)) {
      const [method = '', path = ''] = name.split(' ');
      const template = path.replace(/:(\w+)/g, '{$1}');
      const operationId = name
        .toLowerCase()
        .replace('/api/', '')
        .replace(/\W+(\w)/g, (_, letter: string) => letter.toUpperCase());
      paths[template] = {
        ...paths[template],
        [method.toLowerCase()]: { operationId, ...operationOf(topic, path, route) },
      };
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
    tags: Object.keys(ROUTES).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { token },
      responses: { Failure: { description: 'Refused or failed.', content: contentOf(Failure) } },
    },
  };
}
