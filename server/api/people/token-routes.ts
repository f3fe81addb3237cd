import { Hono } from 'hono';
import { IssuedToken, NewToken, TokenList } from '../../../shared/api/tokens.ts';
import { linkTo } from '../../../shared/protocol/socket-auth.ts';
import { bodyOf, forOwners } from '../../platform/route.ts';
import type { Tokens } from './tokens.ts';

export const tokenRoutes = (tokens: Tokens, publicUrl?: string): Hono =>
  new Hono()
    .get('/tokens', forOwners('The named tokens', TokenList), async (c) =>
      c.json<TokenList>({ tokens: await tokens.list() }),
    )
    .post('/tokens', forOwners('Make a token', IssuedToken, { body: NewToken }), async (c) => {
      const made = await tokens.create(await bodyOf(c, NewToken), c.get('person'));
      return c.json<IssuedToken>({ ...made, link: linkTo(publicUrl ?? new URL(c.req.url).origin, made.token) });
    })
    .delete('/tokens/:name', forOwners('Revoke a token, and close its sockets', TokenList), async (c) => {
      await tokens.revoke(c.req.param('name'), c.get('person'));
      return c.json<TokenList>({ tokens: await tokens.list() });
    });
