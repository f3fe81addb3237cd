import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { startMuster } from '../../support/muster.ts';
import { reference } from './reference.ts';
import { documentOf } from './served-routes.ts';

// After a change to a schema or a route: npx vitest run test/api/people/reference -u
test('the generated files are current', async () => {
  const document = await documentOf(await startMuster());
  await expect(`${JSON.stringify(document, null, 2)}\n`).toMatchFileSnapshot('../../../docs/openapi.json');
  await expect(reference(document)).toMatchFileSnapshot('../../../docs/protocol-reference.md');
});

test('the document is valid OpenAPI 3.1, its fields have types, its references resolve, and each operation has its own id', async () => {
  const document = await documentOf(await startMuster());
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  const untyped = Object.entries(document.components.schemas).flatMap(([name, { properties = {} }]) =>
    Object.entries(properties)
      .filter(([, field]) => !(field.type || field.$ref || field.anyOf || field.oneOf))
      .map(([key]) => `${name}.${key}`),
  );
  expect(untyped).toEqual([]);
  validator.resolveRefs();
  const ids = Object.values(document.paths).flatMap((path) =>
    Object.values(path).map(({ operationId }) => operationId),
  );
  expect(new Set(ids).size).toBe(ids.length);
});
