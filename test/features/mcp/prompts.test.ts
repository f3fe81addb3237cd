import { expect, test } from 'vitest';
import { everything, startWith } from './support.ts';

test("a server's prompts are commands, with their arguments", async () => {
  const muster = await startWith({ all: everything() });
  await muster.connectTo('all');
  expect((await muster.json('GET', '/slash-commands')).commands).toContainEqual(
    expect.objectContaining({ name: 'all:args-prompt', hint: '<city> [state]', from: 'MCP server all' }),
  );

  async function read(text) {
    const team = await muster.create({ role: 'worker' });
    await team.send(text);
    await team.event('round.finished');
    return muster.model.requests.at(-1).text;
  }
  expect(await read('/all:args-prompt "Santa Fe" New Mexico')).toContain("What's weather in Santa Fe, New Mexico?");
  expect(await read('/simple-prompt Be brief.')).toContain('without arguments.\n\nBe brief.');
  expect(await read('/all:resource-prompt Text 3')).toContain('Resource 3: This is a plaintext resource');

  const team = await muster.create({ role: 'worker' });
  await team.send('/all:args-prompt');
  const { text } = await team.event('message.queued', { kind: 'notice' });
  expect(text).toContain('needs city. Write it as /all:args-prompt <city> [state]');
});
