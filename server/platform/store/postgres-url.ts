/** `MUSTER_DATABASE_URL`, if it is set. The refusal never quotes it, because it holds a password. */
export function databaseUrlIn(env: NodeJS.ProcessEnv): string | undefined {
  const text = env.MUSTER_DATABASE_URL?.trim();
  if (!text) return undefined;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An @ after the host means that part of the password was taken for the host, which errors would show.
  if (url && /^postgres(ql)?:$/.test(url.protocol) && !`${url.pathname}${url.search}${url.hash}`.includes('@'))
    return text;
  throw new Error(
    'MUSTER_DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE. In the password, write / as %2F, ? as %3F, # as %23 and @ as %40.',
  );
}
