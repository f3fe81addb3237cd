import { type ErrorCode, Refusal } from '../../shared/protocol/refusal.ts';

/** The command line names something that cannot be, so the command ends with 2. */
export class WrongUsage extends Error {}

/** Takes a refusal with that code, such as of a role that the server does not know, for a mistake in the command line. */
export function asWrongUsage(error: unknown, code: ErrorCode = 'not_found'): unknown {
  const causes = [error, Object(error).cause];
  const refusal = causes.find((cause) => cause instanceof Refusal && cause.code === code);
  return refusal ? new WrongUsage(refusal.message) : error;
}
