import { onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { Connection } from '../../shared/client/connection.ts';
import { muster } from '../peers/contenders/muster.mjs';
import { measure } from '../peers/measure.mjs';
import { launchModel, withServer } from '../peers/stage.mjs';
import { workloads } from '../peers/workloads.mjs';

/** Gives `work` a warmed-up server with its defaults. The model has a process of its own, so that it can keep a pace. */
export async function withMuster(work, env = {}) {
  const model = launchModel();
  onTestFinished(model.stop);
  return withServer(muster, { modelUrl: await model.url, workload: workloads.W1, env }, async (server) => {
    const { origin, hash } = new URL(server.url);
    const token = new URLSearchParams(hash.slice(1)).get('token');
    await measure(server, { teams: 4, members: 5, rounds: 3, tokens: 50, pace: 1 });
    const connection = new Connection({ url: origin, token, WebSocket });
    const open = () =>
      new WebSocket(`${origin.replace('http', 'ws')}/ws`, { headers: { authorization: `Bearer ${token}` } });
    return work({ ...server, connection, open }).finally(() => connection.close());
  });
}
