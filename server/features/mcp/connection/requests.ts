// The requests that are under way in one session: how long each may take, and whose it is when the server asks a question.
import type { Client, ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { type Countdown, countDown } from '../../../../shared/util/clock.ts';

export const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
/** The SDK's own schemas would refuse a whole answer for one odd part of it. */
const AnyAnswer = z.looseObject({});

export type Answer = Record<string, unknown>;

export interface Caller {
  signal: AbortSignal;
  /** Absent if nobody can be asked. */
  user?: { conversation: string; elicit(params: ElicitRequestParams, signal: AbortSignal): Promise<ElicitResult> };
  onProgress?(text: string): void;
}

interface OpenRequest extends Caller {
  silence: Countdown;
  isAsking: boolean;
}

export class Requests {
  private readonly open = new Set<OpenRequest>();

  constructor(private readonly client: Client) {}

  get count(): number {
    return this.open.size;
  }

  /** Gives up after `seconds` of silence, in running time. The SDK's own timeout would also count a laptop's sleep. */
  async send(method: string, params: Answer, seconds: number, caller: Caller): Promise<Answer> {
    const late = new AbortController();
    const listen = (): Countdown =>
      countDown(seconds * 1000, () => {
        // While the user thinks, the server has nothing to say. Which of their calls waits is not known.
        if (this.isWaitingFor(caller)) request.silence = listen();
        else late.abort();
      });
    const request: OpenRequest = { ...caller, silence: listen(), isAsking: false };
    this.open.add(request);
    try {
      return await this.client.request({ method, params }, AnyAnswer, {
        signal: AbortSignal.any([caller.signal, late.signal]),
        timeout: LONGEST_TIMEOUT_MS,
        onprogress({ progress, total, message }) {
          request.silence.restart();
          caller.onProgress?.(message ?? (total ? `${progress} of ${total}` : `${progress}`));
        },
      });
    } catch (error) {
      throw late.signal.aborted ? new Error(`It gave no answer within ${seconds} s`) : error;
    } finally {
      request.silence.cancel();
      this.open.delete(request);
    }
  }

  /** A server does not say which call its question belongs to, and it must never reach another conversation's user. */
  async elicit(params: ElicitRequestParams, signal: AbortSignal): Promise<ElicitResult> {
    const candidates = [...this.open].filter(({ user, isAsking }) => user && !isAsking);
    const request = candidates.at(-1);
    if (!request?.user) return { action: 'cancel' };
    const { conversation } = request.user;
    if (candidates.some(({ user }) => user?.conversation !== conversation))
      throw new Error('Several conversations are using this server, so it is unclear whom to ask. Try the call again.');
    request.isAsking = true;
    try {
      return await request.user.elicit(params, signal);
    } finally {
      request.isAsking = false;
      for (const { silence } of candidates) silence.restart();
    }
  }

  private isWaitingFor({ user }: Caller): boolean {
    return [...this.open].some((other) => other.isAsking && other.user?.conversation === user?.conversation);
  }
}

/** Every item of a list that comes in pages. A server that never stops paging is cut off. */
export async function listAll(field: string, fetchPage: (params: Answer) => Promise<Answer>): Promise<unknown[]> {
  const pages: unknown[] = [];
  const cursors = new Set<unknown>();
  let cursor: unknown;
  do {
    cursors.add(cursor);
    const page = await fetchPage(cursor ? { cursor } : {});
    pages.push(page[field] ?? []);
    cursor = page.nextCursor;
  } while (cursor && !cursors.has(cursor) && pages.length < 100);
  return pages.flat();
}
