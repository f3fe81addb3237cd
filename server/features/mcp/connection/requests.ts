// The requests that are under way in one session: how long each may take, and which one a server's question goes to.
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
  elicit?(params: ElicitRequestParams, signal: AbortSignal): Promise<ElicitResult>;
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
        // While the user thinks, the server has nothing to say. Which of the calls waits is not known.
        if ([...this.open].some(({ isAsking }) => isAsking)) request.silence = listen();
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
      throw late.signal.aborted
        ? new Error(`It gave no answer within ${seconds} s. If it needs longer, raise timeout_seconds in its entry`)
        : error;
    } finally {
      request.silence.cancel();
      this.open.delete(request);
    }
  }

  /** A server does not say which call its question belongs to, so the latest that is free takes it. */
  async elicit(params: ElicitRequestParams, signal: AbortSignal): Promise<ElicitResult> {
    const request = [...this.open].findLast(({ elicit, isAsking }) => elicit && !isAsking);
    if (!request?.elicit) return { action: 'cancel' };
    request.isAsking = true;
    try {
      return await request.elicit(params, signal);
    } finally {
      request.isAsking = false;
      for (const { silence } of this.open) silence.restart();
    }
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
