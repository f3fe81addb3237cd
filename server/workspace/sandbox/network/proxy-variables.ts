// The variables that lead each kind of program to the proxy.

/** Programs reach these directly, since that is where the conversation's own servers are. */
const LOOPBACK = ['localhost', '127.0.0.1', '::1', '0.0.0.0'];

/** Java reads only its own properties. JAVA_TOOL_OPTIONS would reach every JVM, but each would print a line about it. */
function javaOptions(port: number, login: string): string {
  const [user, password] = login.split(':');
  const proxy = Object.entries({ Host: '127.0.0.1', Port: port, User: user, Password: password });
  const properties = ['http', 'https'].flatMap((scheme) =>
    proxy.map(([key, value]) => `${scheme}.proxy${key}=${value}`),
  );
  // Without the last, Maven 3.9 ignores the others.
  return [...properties, 'aether.connector.http.useSystemProperties=true'].map((each) => `-D${each}`).join(' ');
}

export function proxyVariables(port: number, login: string): Record<string, string> {
  const url = `http://${login}@127.0.0.1:${port}`;
  const usual = Object.entries({ http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: LOOPBACK.join() });
  const java = javaOptions(port, login);
  return {
    ...Object.fromEntries([...usual, ...usual.map(([name, value]) => [name.toUpperCase(), value])]),
    MAVEN_OPTS: java,
    GRADLE_OPTS: java,
    // For `fetch`, and so for corepack. Node 22 would print a warning at every start.
    ...(Number.parseInt(process.versions.node, 10) >= 24 && { NODE_USE_ENV_PROXY: '1' }),
  };
}
