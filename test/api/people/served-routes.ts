// A running server's routes, as its OpenAPI document gives them.
import { Validator } from '@cfworker/json-schema';

export const documentOf = async (muster) => (await muster.api('/openapi.json')).json();

/** Each has a `name` such as "GET /api/roles/:role/findings". `query` and `body` are JSON schemas. */
export const routesIn = ({ paths }) =>
  Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, { tags, summary, security, parameters, requestBody, responses }]) => {
      const inQuery = parameters.filter((parameter) => parameter.in === 'query');
      return {
        name: `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ':$1')}`,
        topic: tags[0],
        summary,
        who: security[0]?.token[0] ?? 'anyone',
        query: {
          type: 'object',
          properties: Object.fromEntries(inQuery.map(({ name, schema }) => [name, schema])),
          required: inQuery.filter(({ required }) => required).map(({ name }) => name),
        },
        body: requestBody?.content['application/json']?.schema,
        responses: Object.values(responses)[0].content,
      };
    }),
  );

/** Where `value` departs from one of the document's schemas. A field that the schema does not name is a fault too. */
export function faultsIn(value, schema, { components }) {
  const closed = JSON.parse(JSON.stringify({ ...schema, components }), (_, part) =>
    part?.type === 'object' ? { additionalProperties: false, ...part } : part,
  );
  return new Validator(closed, '2020-12').validate(value).errors;
}
