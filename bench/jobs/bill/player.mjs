// Works out whose request this is, and gives that agent's next round of the script.

const LEADERS_CALL = 'call_leader_';
const ASKS_FOR_SUMMARY =
  /Summarise (all of the above|your history)|create a (detailed|new anchored) summary|CONTEXT CHECKPOINT COMPACTION/i;

/** A task or result may come inside JSON or XML, so only its letters are compared. */
const letters = (text) => text.replace(/\\[nrt]|&\w+;|[^a-z0-9]/gi, '');
const hasMore = ({ rounds, next }) => next < rounds.length;

/** `dialect` is one of `dialects.mjs`. */
export function createPlayer(script, dialect) {
  const threads = new Map(
    Object.entries(script.threads).map(([name, rounds]) => [
      name,
      { name, rounds: dialect.plan(rounds, name, script), next: 0, clock: { seconds: 0 } },
    ]),
  );
  const leader = threads.get('leader');
  const members = [...threads.values()].filter((thread) => thread !== leader);
  const heard = new Set();
  let callCount = 0;

  function threadOf(body, prompt) {
    if (JSON.stringify(body).includes(LEADERS_CALL)) return leader;
    return members.find((thread) => hasMore(thread) && prompt.includes(letters(script.tasks[thread.name]))) ?? leader;
  }

  function hearResults(prompt) {
    for (const thread of members) {
      if (hasMore(thread) || !prompt.includes(letters(thread.rounds.at(-1).text).slice(-80))) continue;
      heard.add(thread.name);
      leader.clock.seconds = Math.max(leader.clock.seconds, thread.clock.seconds);
    }
  }

  function nextReply(thread, texts) {
    const round = thread.rounds[thread.next];
    const awaited = round?.after?.filter((task) => !heard.has(task)) ?? [];
    if (!round || awaited.length > 0)
      return { kind: 'idle', text: 'The members are at work.', calls: dialect.wait?.(awaited, texts) ?? [] };
    thread.next++;
    return { kind: 'work', text: round.text, calls: dialect.translate(round.calls) };
  }

  /** A reply without a `clock` is not billed. */
  function play(body, texts) {
    const prompt = letters(texts.join(''));
    const thread = threadOf(body, prompt);
    const { name, clock } = thread;
    if (texts.slice(-2).some((text) => ASKS_FOR_SUMMARY.test(text)))
      return { kind: 'summary', text: script.summary, calls: [], clock };
    // It asks for something like a title, which a cheaper model would write.
    if (!body.tools?.length) return { text: 'A job', calls: [] };

    if (thread === leader) hearResults(prompt);
    else if (thread.next === 0) clock.seconds = leader.clock.seconds;
    const reply = nextReply(thread, texts);
    return { ...reply, calls: reply.calls.map((call) => ({ id: `call_${name}_${callCount++}`, ...call })), clock };
  }

  return { play, unplayed: () => [...threads.values()].filter(hasMore).map(({ name }) => name) };
}
