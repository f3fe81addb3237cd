// A bare `ws` server: each message that it gets goes to all its other sockets, and is encoded only once.
import { WebSocketServer } from 'ws';

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }, () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
server.on('connection', (source) =>
  source.on('message', (bytes) => {
    for (const viewer of server.clients) if (viewer !== source) viewer.send(bytes, { binary: false });
  }),
);
