import { expect, test } from 'vitest';
import { Bookmark } from '../../../server/platform/cluster/bookmark.ts';

test('a viewer that rejoins is not sent a background command’s output again', () => {
  const sent = [];
  const bookmark = new Bookmark(0, (frame) => sent.push(JSON.parse(frame).text));
  const pass = (frame) => bookmark.pass(JSON.stringify(frame));
  pass({ type: 'output', call: 'a', text: 'Started.' });
  pass({ type: 'event', seq: 1, event: { type: 'tool.finished', call: 'a', job: true } });
  bookmark.rejoining = true;
  pass({ type: 'output', call: 'a', text: 'Started.' });
  pass({ type: 'output', call: 'b', text: 'Another.' });
  expect(sent.filter(Boolean)).toEqual(['Started.', 'Another.']);
});
