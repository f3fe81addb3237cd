import { Refusal } from '../../shared/protocol/refusal.ts';

/** The command line names something that cannot be, so the command ends with 2. */
export class WrongUsage extends Error {}

/** A role, model or conversation that the server does not know is a mistake in the command line. */
export function asWrongUsage(error: unknown): unknown {
  const causes = [error, Object(error).cause];
  const refusal = causes.find((cause) => cause instanceof Refusal && cause.code === 'not_found');
  return refusal ? new WrongUsage(refusal.message) : error;
}
