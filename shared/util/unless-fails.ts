/** The result of `attempt`, or undefined if it throws. */
export function unlessFails<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

/** Undefined for text that is not JSON. */
export const tryParseJson = (text: string): unknown => unlessFails(() => JSON.parse(text));
