// A server's process as a transport. The SDK's own leaves a process behind when Muster is killed.

import { once } from 'node:events';
import { statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import type { McpEntry } from '../../../../shared/api/mcp.ts';
import { startServer } from '../../../platform/processes/processes.ts';
import type { ChildProcess } from '../../../platform/processes/start.ts';
import { commandEnvironment, redact } from '../../../platform/secrets/secrets.ts';

const KEPT_LENGTH = 20_000;
const SHOWN_LENGTH = 600;
/** How long to wait for output after an exit. A program that it left behind may hold the pipes open for good. */
const DRAIN_MS = 200;

/** `fault` says why the process ended, if it did so by itself. */
export function processTransport(
  { command = '', args = [], env, cwd = '' }: McpEntry,
  secrets: () => readonly string[],
): Transport & { fault?: string } {
  let child: ChildProcess | undefined;
  let errors = '';
  let ended = false;

  function end(cause?: string): void {
    if (ended) return;
    ended = true;
    transport.fault =
      cause && `${cause}. ${redact(stripVTControlCharacters(errors), secrets()).trim().slice(-SHOWN_LENGTH)}`.trim();
    for (const stream of child?.stdio ?? []) stream?.destroy();
    transport.onclose?.();
  }

  const buffer = new ReadBuffer();
  function receive(chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      end('It sent a message of over 10 MB');
    }
    while (!ended) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // Many servers log to their standard output.
      }
    }
  }

  const transport: Transport & { fault?: string } = {
    async start() {
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
        throw new Error(`Its folder ${cwd} does not exist. Make it, or name another working folder`);
      child = startServer([command, ...args], cwd, { ...commandEnvironment(secrets()), ...env });
      // A broken pipe means that the process has ended, which is reported below.
      for (const stream of child.stdio) stream?.on('error', () => {});
      child.stdout?.on('data', receive);
      child.stderr?.setEncoding('utf8').on('data', (text: string) => {
        errors = (errors + text).slice(-KEPT_LENGTH);
      });
      child.once('exit', (code, signal) =>
        setTimeout(() => {
          // These codes with this prefix come from the supervising shell, which is named muster.
          const wasNotRun = (code === 126 || code === 127) && errors.startsWith('muster: ');
          if (!wasNotRun) return end(`Its process ended with ${signal ?? `code ${code}`}`);
          errors = '';
          end(`The program ${command} was not found, or cannot be run. Install it, or give its full path`);
        }, DRAIN_MS),
      );
      await once(child, 'spawn');
    },
    send: async (message) => void child?.stdin?.write(serializeMessage(message)),
    close: async () => end(),
  };
  return transport;
}
