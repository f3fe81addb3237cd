// People's messages in which every word can be told apart, and a summariser that forgets none that it is shown.

/** `count` words that appear in no other message. */
export const wordsOf = (message, count) =>
  Array.from({ length: count }, (_, place) => `w${message}_${place};`).join(' ');

/** The places of each message's words in `text`, be they written out or summarised as a range. */
function placesIn(text) {
  const found = new Map();
  for (const [, message, first, last = first] of text.matchAll(/\bw(\d+)_(\d+)(?:-(\d+))?;/g)) {
    if (!found.has(message)) found.set(message, new Set());
    for (let place = Number(first); place <= Number(last); place++) found.get(message).add(place);
  }
  return found;
}

export function summaryOf(text) {
  const ranges = [...placesIn(text)].flatMap(([message, places]) =>
    [...places]
      .filter((place) => !places.has(place - 1))
      .map((first) => {
        let last = first;
        while (places.has(last + 1)) last++;
        return `w${message}_${first}-${last};`;
      }),
  );
  return `Notes. ${ranges.join(' ')}`;
}

/** The words of `said` that `context` has lost, summarised. Empty if there are none. */
export function lostWords(said, context) {
  const kept = placesIn(context);
  const lost = [...placesIn(said)].flatMap(([message, places]) =>
    [...places].filter((place) => !kept.get(message)?.has(place)).map((place) => `w${message}_${place};`),
  );
  return lost.length > 0 ? summaryOf(lost.join(' ')) : '';
}
