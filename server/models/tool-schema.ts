import { z } from 'zod';
import type { ToolSpec } from '../team/ports.ts';

/** A tool's parameters as JSON Schema that every provider takes. What is left out is still checked when it is called. */
export function toolSchema({ parameters }: ToolSpec): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(parameters, {
    io: 'input',
    override({ jsonSchema }) {
      // zod gives every integer these bounds.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      // llama.cpp compiles schemas to a grammar, and either of these can break tool calls without a word.
      delete jsonSchema.pattern;
      delete jsonSchema.maxLength;
    },
  });
  return schema;
}
