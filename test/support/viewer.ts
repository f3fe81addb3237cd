import { isDeepStrictEqual } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { Frame } from '../../shared/protocol/frames.ts';
import { applyEvent, emptyState } from '../../shared/state/apply-event.ts';

const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 30_000);

const matches = (event, fields) => Object.entries(fields).every(([key, value]) => isDeepStrictEqual(event[key], value));

/** Follows a conversation as a client would, and fails the test if any frame breaks the protocol. */
export async function watch(connection, conversation, after) {
  const faults = [];
  onTestFinished(() => expect(faults).toEqual([]));
  const command = (type) => (fields) => connection.request(type, { conversation, ...fields });
  let seq = after;
  let live = false;

  const viewer = {
    conversation,
    connection,
    frames: [],
    events: [],
    state: emptyState(),
    /** Text so far, by round. */
    drafts: new Map(),

    send: (text, fields) => command('send')({ text, ...fields }),
    stop: command('stop'),
    resume: command('resume'),
    decide: command('decide'),
    request: (type, fields) => command(type)(fields),

    /** The events of a type that have these fields. */
    all: (type, fields = {}) => viewer.events.filter((event) => event.type === type && matches(event, fields)),

    async until(condition, what = String(condition)) {
      for (let pause = 5, deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; pause = Math.min(pause + 1, 25)) {
        const found = condition();
        if (found) return found;
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
      const latest = viewer.events.slice(-12).map((event) => JSON.stringify(event).slice(0, 300));
      throw new Error(`Never happened: ${what}\n${[...faults, ...latest].join('\n')}`);
    },
    /** Waits for the first such event. */
    event: (type, fields) => viewer.until(() => viewer.all(type, fields)[0], `${type} ${JSON.stringify(fields)}`),
    /** Waits until the conversation is in this state, which for `idle` must follow some work. */
    reaches: (state) =>
      viewer.until(() => viewer.state.state === state && viewer.all('conversation.state').at(-1), state),
    /** Waits until a round in progress holds these words. */
    streams: (words) =>
      viewer.until(() => [...viewer.drafts.values()].some((text) => text.includes(words)), `a draft with "${words}"`),
  };

  function onFrame(frame) {
    viewer.frames.push(frame);
    const { error } = Frame.safeParse(frame);
    if (error) faults.push(`${JSON.stringify(frame)} is not a frame: ${error.message}`);
    if (frame.type === 'snapshot') viewer.state = frame.state;
    if (frame.type === 'delta' && frame.channel === 'text') {
      const draft = viewer.drafts.get(frame.round) ?? '';
      if (frame.offset !== draft.length)
        faults.push(`round ${frame.round} has a delta at ${frame.offset}, not ${draft.length}`);
      viewer.drafts.set(frame.round, draft + frame.text);
    }
    if (frame.type !== 'event') return;
    if (seq !== undefined && frame.seq !== seq + 1) faults.push(`event ${frame.seq} follows ${seq}`);
    seq = frame.seq;
    const { event } = frame;
    viewer.events.push(event);
    if (frame.seq > viewer.state.seq) applyEvent(viewer.state, structuredClone(frame));
    if (event.type !== 'round.finished') return;
    if (live && !event.discarded && (viewer.drafts.get(event.round) ?? '') !== event.text)
      faults.push(`the deltas of round ${event.round} differ from its text`);
    viewer.drafts.delete(event.round);
  }

  await new Promise((resolve, reject) => {
    const onReset = () => {
      live = false;
      viewer.drafts.clear();
    };
    const onLive = () => {
      live = true;
      resolve();
    };
    connection.subscribe(
      conversation,
      { onFrames: (frames) => frames.forEach(onFrame), onReset, onLive, onError: reject },
      after,
    );
  });
  return viewer;
}
