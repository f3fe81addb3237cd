// An MCP server that needs a sign-in, and the SDK's own authorisation server, both on loopback.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { InvalidGrantError, InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import express from 'express';
import { onTestFinished } from 'vitest';

/** The SDK's example has no refresh. Here each refresh token works once. */
class Provider extends DemoInMemoryAuthProvider {
  refreshTokens = new Map();
  issued = [];
  refreshes = 0;
  isDown = false;

  renewable(tokens) {
    const refresh_token = randomUUID();
    this.refreshTokens.set(refresh_token, { tokens, grant: this.tokens.get(tokens.access_token) });
    this.issued.push(tokens.access_token, refresh_token);
    return { ...tokens, refresh_token };
  }

  async exchangeAuthorizationCode(...given) {
    return this.renewable(await super.exchangeAuthorizationCode(...given));
  }

  async exchangeRefreshToken(_client, refreshToken) {
    if (this.isDown) throw new Error('Down');
    const { tokens, grant } = this.refreshTokens.get(refreshToken) ?? {};
    if (!this.refreshTokens.delete(refreshToken)) throw new InvalidGrantError('Unknown refresh token');
    this.refreshes++;
    const access_token = randomUUID();
    this.tokens.set(access_token, grant);
    return this.renewable({ ...tokens, access_token });
  }

  verifyAccessToken(token) {
    return super.verifyAccessToken(token).catch(({ message }) => Promise.reject(new InvalidTokenError(message)));
  }
}

async function serve(request, response) {
  const server = new McpServer({ name: 'hosted', version: '1' });
  const tool = (name, text) =>
    server.registerTool(name, { annotations: { readOnlyHint: true } }, () => ({ content: [{ type: 'text', text }] }));
  tool('greet', 'Welcome back');
  tool('token', `Your token is ${request.auth.token}`);
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

/** With `isBare`, a refusal does not say where to sign in. */
export async function hostedServer({ isBare } = {}) {
  const app = express();
  const listener = app.listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  const url = new URL(`http://127.0.0.1:${listener.address().port}/mcp`);
  const provider = new Provider((resource) => resource.href === url.href);
  const paths = [];
  app.use((request, _, next) => paths.push(request.path) && next());
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(url.origin), resourceServerUrl: url }));
  const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(url);
  app.post('/mcp', (request, response, next) =>
    isBare && !request.headers.authorization ? response.sendStatus(401) : next(),
  );
  app.post('/mcp', requireBearerAuth({ verifier: provider, resourceMetadataUrl }), serve);
  app.all('/mcp', (_, response) => response.sendStatus(405));
  return { url: url.href, provider, paths, expireTokens: () => provider.tokens.clear() };
}

/** Does what a browser would at the sign-in page, and gives the query that it would return with. */
export const consentAt = async (url) =>
  new URL((await fetch(url, { redirect: 'manual' })).headers.get('location')).search;
