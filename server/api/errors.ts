import { type ErrorCode, Refusal } from '../../shared/protocol/refusal.ts';
import { explainFullDisk } from '../platform/data/full-disk.ts';
import { log } from '../platform/log.ts';
import { explain } from '../platform/system-errors.ts';
import type { Services } from './services.ts';

export const HTTP_STATUS = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  disconnected: 503,
  storage: 507,
} as const satisfies Record<ErrorCode, number>;

export async function describeError(
  thrown: unknown,
  { redact, dataFolder }: Pick<Services, 'redact' | 'dataFolder'>,
): Promise<Pick<Refusal, 'code' | 'message' | 'fields'>> {
  const error = await explainFullDisk(thrown, dataFolder);
  if (error instanceof Refusal) {
    const fields = error.fields?.map(({ path, problem }) => ({
      path: path.map((step) => (typeof step === 'string' ? redact(step) : step)),
      problem: redact(problem),
    }));
    return { code: error.code, message: redact(error.message), fields };
  }
  log.error(error, { stack: error instanceof Error ? error.stack : undefined });
  return { code: 'internal', message: redact(explain(error)) };
}

export function tooLarge(what: string, limit: number): Refusal {
  const size = limit < 2 ** 20 ? `${limit / 2 ** 10} kB` : `${limit / 2 ** 20} MB`;
  return new Refusal('too_large', `${what} is larger than the limit of ${size}.`);
}
