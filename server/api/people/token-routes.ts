import { Hono } from 'hono';
import { type IssuedToken, NewToken, type TokenList } from '../../../shared/api/tokens.ts';
import { parseJson, parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import { linkTo } from '../../../shared/protocol/socket-auth.ts';
import type { Tokens } from './tokens.ts';

export const tokenRoutes = (tokens: Tokens, publicUrl?: string): Hono =>
  new Hono()
    .get('/tokens', async (c) => c.json<TokenList>({ tokens: await tokens.list() }))
    .post('/tokens', async (c) => {
      const made = await tokens.create(parseOrRefuse(NewToken, parseJson(await c.req.text())), c.get('person'));
      return c.json<IssuedToken>({ ...made, link: linkTo(publicUrl ?? new URL(c.req.url).origin, made.token) });
    })
    .delete('/tokens/:name', async (c) => {
      await tokens.revoke(c.req.param('name'), c.get('person'));
      return c.json<TokenList>({ tokens: await tokens.list() });
    });
