// The pi-agent-core library, inside the small server of pi-server.mjs. One connection for each team.
import { fileURLToPath } from 'node:url';
import WebSocket from 'ws';

const SERVER = fileURLToPath(new URL('pi-server.mjs', import.meta.url));

export async function pi({ modelUrl, startNode }) {
  const url = await startNode([SERVER], { MODEL_URL: modelUrl, DO_NOT_TRACK: 1 });
  return (text, onDelta) => {
    const socket = new WebSocket(url.replace('http', 'ws'));
    return new Promise((resolve, reject) => {
      socket.on('open', () => socket.send(text));
      socket.on('error', reject).on('close', () => reject(new Error('the socket closed early')));
      socket.on('message', (data) => {
        const frame = JSON.parse(data);
        if (frame.type === 'delta') onDelta(frame.agent, frame.text);
        else if (frame.type === 'done') resolve();
        else reject(new Error(frame.message));
      });
    }).finally(() => socket.close());
  };
}
