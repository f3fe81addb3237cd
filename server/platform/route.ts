// Declares an HTTP route beside its handler. The rights check and the OpenAPI document are made from the declaration:
//   routes.get('/skills', forOperators("A workspace's skills", SkillList, { query: InWorkspace }), handler)
// A route without a declaration answers only an owner.
import type { Context, MiddlewareHandler } from 'hono';
import type { z } from 'zod';
import type { Access } from '../../shared/protocol/people.ts';
import { parseJson, parseOrRefuse } from '../../shared/protocol/refusal.ts';

/** A schema stands for JSON, and a string for bytes of that media type. */
export type Content = z.ZodType | string;

interface Input {
  /** If it has a `workspace`, that must be one of the caller's. */
  query?: z.ZodObject;
  body?: Content;
  /** For a body that may be larger than a command. */
  maxBytes?: number;
  /** That of a success, if it is not 200. */
  status?: number;
}

export interface Route extends Input {
  /** The least access needed. Under `/conversations/:id/`, a viewer must see the conversation and an operator attend it. */
  who: Access | 'anyone';
  summary: string;
  response: Content | Content[];
}

const declarations = new WeakMap<object, Route>();

function declareFor(who: Route['who']) {
  return (summary: string, response: Route['response'], input?: Input): MiddlewareHandler => {
    const marker: MiddlewareHandler = (_, next) => next();
    declarations.set(marker, { who, summary, response, ...input });
    return marker;
  };
}

export const forAnyone = declareFor('anyone');
export const forViewers = declareFor('viewer');
export const forOperators = declareFor('operator');
export const forOwners = declareFor('owner');

export const declarationOf = (handler: object): Route | undefined => declarations.get(handler);

/** The request's JSON body, or a refusal that names each fault in it. */
export async function bodyOf<Schema extends z.ZodType>(c: Context, schema: Schema): Promise<z.infer<Schema>> {
  return parseOrRefuse(schema, parseJson(await c.req.text()));
}
