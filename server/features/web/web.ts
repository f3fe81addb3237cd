import type { Feature, Host } from '../../app/feature.ts';
import type { Tool } from '../../team/tool.ts';
import { createSandbox } from '../../workspace/sandbox/sandbox.ts';
import { browser } from './browser/browser.ts';
import { createSessions } from './browser/sessions.ts';
import { endConverter } from './markdown.ts';
import { createWebPolicy } from './policy.ts';
import { hidingSecrets } from './secrets.ts';
import { webFetch } from './web-fetch.ts';
import { webSearch } from './web-search.ts';

export function createWeb(host: Host): Feature {
  const policy = createWebPolicy(host, host.use(createSandbox));
  const sessions = createSessions(policy);
  const all: Tool[] = [webFetch(policy, host.secrets), webSearch(host.settings), browser(sessions, policy)];
  return {
    equip(scope) {
      const tools = all.filter(({ name }) => scope.setup.tools.includes(name));
      return tools.length > 0 ? { tools, news: { grants: policy.grantOf(scope).news } } : {};
    },
    aroundCall: ({ tool, context }, next) => (all.includes(tool) ? hidingSecrets(next(), context, policy) : next()),
    release: (conversation) => void sessions.closeAll(conversation),
    async erase(conversation) {
      policy.forget(conversation);
      await sessions.closeAll(conversation);
    },
    close() {
      endConverter();
      return sessions.closeAll();
    },
  };
}
