// A small process that holds a private network open. It opens sockets there and hands them over, so no traffic passes it.
import { EventEmitter, once } from 'node:events';
import type { Server, Socket } from 'node:net';
import { startProcess } from '../../../platform/processes/start.ts';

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
  // As root of these namespaces, Muster can add a mount to a command that is running.
  const options = [
    '--unshare-user',
    '--uid',
    '0',
    '--gid',
    '0',
    '--unshare-net',
    '--die-with-parent',
    '--dev-bind',
    '/',
    '/',
  ];
  const child = startProcess(bwrap, [...options, process.execPath, '-e', SCRIPT], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  /** Emits each reply under its id, and `error` when the process ends. */
  const replies = new EventEmitter().setMaxListeners(0).on('error', onEnd);
  async function replyTo<Handle>(id: number): Promise<Reply & { handle: Handle }> {
    const [reply, handle] = await once(replies, `${id}`);
    if (reply.error) throw new Error(reply.error);
    return { ...reply, handle };
  }

  let stderr = '';
  const end = () => replies.emit('error', new Error(`The sandbox's network has ended. ${stderr}`));
  child.stderr?.on('data', (text) => (stderr += text));
  child.on('message', (reply: Reply, handle) => replies.emit(`${reply.id}`, reply, handle));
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
