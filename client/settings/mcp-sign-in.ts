// A sign-in to an MCP server. The tab leaves for the server's own page, and comes back to this one with a code.
import type { SignInPage } from '../../shared/api/mcp.ts';
import { SIGN_IN_STATE_PREFIX } from '../../shared/api/mcp-sign-in.ts';
import { messageOf } from '../../shared/util/text.ts';
import { linkToPage } from '../app/route.ts';
import { callApi, inWorkspace, readApi } from '../session/api.ts';
import { linkedWorkspace } from '../session/token.ts';
import { createStore } from '../ui/store.ts';

export const lastSignIn = createStore<{ isFinishing?: boolean; fault?: string }>({});

export async function beginSignIn(route: string): Promise<void> {
  const { url } = await readApi<SignInPage>(route, 'POST', { redirectUrl: location.origin + location.pathname });
  location.assign(url);
}

/** If the tab is back from a sign-in, hands its code to the server and opens the list of MCP servers. */
export function finishSignIn(): void {
  const query = location.search;
  if (!new URLSearchParams(query).get('state')?.startsWith(SIGN_IN_STATE_PREFIX)) return;
  history.replaceState(null, '', location.pathname + linkToPage('settings', 'mcp'));
  lastSignIn.set({ isFinishing: true });
  callApi(inWorkspace('mcp/sign-in', linkedWorkspace() ?? ''), 'POST', { query })
    .catch((error) => lastSignIn.set({ fault: messageOf(error) }))
    .finally(() => lastSignIn.set({ isFinishing: false }));
}
