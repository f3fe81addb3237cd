// A small process that holds a private network open. It opens sockets there and hands them over, so no traffic passes it.
import { spawn } from 'node:child_process';
import type { Server, Socket } from 'node:net';

const SCRIPT = `
const net = require('node:net');
process.on('message', ({ id, listen, host, port }) => {
  const made = listen ? net.createServer().listen(port, host) : net.connect(port, host).pause();
  made.once('error', (error) => process.send({ id, error: error.message }));
  made.once(listen ? 'listening' : 'connect', () => process.send({ id }, made, () => listen && made.close()));
});
process.on('disconnect', () => process.exit());
process.send({ id: 0, pid: process.pid });`;

interface Reply {
  id: number;
  pid?: number;
  error?: string;
}

export type Relay = Awaited<ReturnType<typeof startRelay>>;

export async function startRelay(bwrap: string, onEnd: () => void) {
  const options = ['--unshare-user', '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/'];
  const child = spawn(bwrap, [...options, process.execPath, '-e', SCRIPT], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const waiting = new Map<number, (reply: Reply, handle?: unknown) => void>();
  const replyTo = <Handle>(id: number) =>
    new Promise<Reply & { handle: Handle }>((resolve, reject) => {
      waiting.set(id, (reply, handle) => {
        waiting.delete(id);
        if (reply.error) reject(new Error(reply.error));
        else resolve({ ...reply, handle: handle as Handle });
      });
    });

  let complaint = '';
  function end(): void {
    for (const [id, settle] of waiting) settle({ id, error: `The sandbox's network has ended. ${complaint}` });
    onEnd();
  }
  child.stderr?.on('data', (text) => (complaint += text));
  child.on('message', (reply: Reply, handle) => waiting.get(reply.id)?.(reply, handle));
  child.on('error', end).on('close', end);

  let requests = 0;
  async function request<Handle>(listen: boolean, host: string, port: number): Promise<Handle> {
    const id = ++requests;
    const reply = replyTo<Handle>(id);
    child.send({ id, listen, host, port });
    return (await reply).handle;
  }

  return {
    pid: (await replyTo(0)).pid as number,
    listen: (port: number) => request<Server>(true, '127.0.0.1', port),
    connect: (host: string, port: number) => request<Socket>(false, host, port),
    stop: (): void => void child.kill('SIGKILL'),
  };
}
