import { expect, test } from 'vitest';
import { ask, delta, finish, HELLO, modelOf, startProvider, streaming } from './provider.ts';

async function holding(quirks) {
  const held = [];
  const { baseUrl } = await startProvider((response) => held.push(response));
  return { held, model: modelOf({ baseUrl, model: 'any', quirks }) };
}
const reply = streaming(delta({ content: 'Hi' }), finish());

test.each([
  ['begins', reply],
  ['fails', (response) => response.destroy()],
])('where writes to the cache cost extra, twins wait until the reply to the first %s', async (_, end) => {
  const { held, model } = await holding({ cache: 'marks' });
  const asked = Promise.allSettled([ask(model), ask(model), ask(model), ask(model, { ...HELLO, system: 'Other' })]);
  await expect.poll(() => held.length).toBe(2);
  for (const response of held.splice(0)) end(response);
  await expect.poll(() => held.length).toBe(2);
  held.forEach(reply);
  expect((await asked).slice(1, 3)).toMatchObject([{ status: 'fulfilled' }, { status: 'fulfilled' }]);
});
