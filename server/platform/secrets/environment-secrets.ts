import { unescape as decode } from 'node:querystring';

/** The credentials that the server's own variables hold for its database and its telemetry collector. */
export function environmentSecrets(env: NodeJS.ProcessEnv): string[] {
  const database = URL.parse(env.MUSTER_DATABASE_URL ?? '');
  const password = database?.password || database?.searchParams.get('password');
  // Each list of headers counts as a whole, since a single value may be an everyday word.
  const headers = ['', 'TRACES_', 'METRICS_'].map((signal) => env[`OTEL_EXPORTER_OTLP_${signal}HEADERS`]);
  const secrets = [
    ...(password ? [password, decode(password), env.MUSTER_DATABASE_URL] : []),
    env.PGPASSWORD,
    ...headers,
  ];
  return secrets.filter((secret): secret is string => Boolean(secret));
}
