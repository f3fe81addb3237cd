import { call } from '../../test/support/model.ts';
import { startMeasured } from './measure.ts';

/** A conversation with one viewer, who keeps no frames and allows whatever is asked. A failure rejects its turn. */
export async function converse(muster, fields) {
  const connection = muster.connect();
  const { conversation } = await connection.request('create', { budget: { tokens: 1e12 }, ...fields });
  let turn;
  const onFrames = (frames) => {
    for (const { event, seq } of frames) {
      if (event?.type === 'approval.requested')
        connection.request('decide', { conversation, approval: event.approval, allow: true }).catch(turn.reject);
      if (event?.outcome === 'error') turn.reject(new Error(`${event.tool}: ${event.output}`));
      if (event?.failed || event?.state === 'paused') turn.reject(new Error(event.reason));
      if (event?.type === 'conversation.state' && event.state === 'idle') turn.resolve(seq);
    }
  };
  await new Promise((onLive, onError) => connection.subscribe(conversation, { onFrames, onLive, onError }));

  /** Resolves with the last event's number when the team is idle again. */
  const say = (text) =>
    new Promise((resolve, reject) => {
      turn = { resolve, reject };
      connection.request('send', { conversation, text }).catch(reject);
    });
  return { conversation, connection, say };
}

/** A measured server whose first agent makes the calls that it is given. `told` is the result of the latest. */
export async function startCaller({ script, env, ...options } = {}) {
  let planned = [];
  const leader = ({ last }) => {
    muster.told = last;
    return planned.shift() ?? 'Done.';
  };
  const muster = await startMeasured({
    script: { leader, ...script },
    env: { MUSTER_CONTEXT_WINDOW: '100000000', ...env },
    ...options,
  });

  function play(team, ...replies) {
    planned = replies;
    return team.say('Go');
  }

  /** The cost of a turn with one call, in `team` or a new conversation. `args` may be a function of the sample's index. */
  async function callCost(tool, args, { team, count = 5, ...fields } = {}) {
    team ??= await converse(muster, fields);
    return muster.cost((index) => play(team, call(tool, typeof args === 'function' ? args(index) : args)), count);
  }
  return Object.assign(muster, { play, callCost });
}

/** Reads a whole answer, which must be a success. */
export async function fetchText(muster, path, init) {
  const response = await muster.api(path, init);
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
  return text;
}
