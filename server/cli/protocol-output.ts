import { Writable } from 'node:stream';

/** Gives `work` stdout to itself. Whatever a library prints meanwhile would break a protocol, so it goes to stderr. */
export async function withProtocolOutput(work: (output: Writable) => Promise<void>): Promise<void> {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  // A write that fails ends the command through `stopRequest`.
  await work(new Writable({ write: (chunk, _, done) => write(chunk, () => done()) }));
  stdout.write = write;
}
