// A capable model's part in the test of a model, from the text of a request in any of the three APIs.
import { calls, read } from './fake.ts';

export function playScenario(raw) {
  const body = JSON.parse(raw);
  const history = JSON.stringify(body.messages ?? body.input);
  const words = history.match(/marigold|walnut|periscope/g);
  const reasoning = history.includes('a prime') ? '59 times 61.' : undefined;
  if (words) return { reasoning, text: words.join(' ') };
  if (history.includes('two read_file calls')) return calls(read('first.txt'), read('second.txt'));
  if (history.includes('first.txt')) return { reasoning, ...calls(read(reasoning ? 'second.txt' : 'first.txt')) };
  if (history.includes('colours')) return { text: history.includes('iVBOR') ? 'Green and yellow.' : 'I see none.' };
  if (history.includes('Count from')) return { reasoning: 'Easy.', text: 'One, two, three', hangs: true };
  return {
    text: 'Ten.',
    tokens: {
      input: raw.length >> 2,
      cached: history.includes('And on shelf') ? Math.round(raw.length * 0.225) : 0,
      output: 2,
    },
  };
}
