import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { startAgent, startSite } from './support.ts';

test("WebFetch rules allow a host, and deny or ask even for an address of the user's", async () => {
  const site = await startSite({ '/': '<p>A page.</p>' });
  async function fetchUnder(permissions, say) {
    const HOME = tempFolder({ '.claude/settings.json': JSON.stringify({ permissions }) });
    const { run } = await startAgent({ env: { HOME } });
    const { results, asked } = await run([call('web_fetch', { url: site.at('docs.test') })], { say });
    return [results[0].outcome, asked.length];
  }
  const given = `Read ${site.at('docs.test')}`;
  expect(await fetchUnder({ deny: ['WebFetch(domain:docs.test)'] }, given)).toEqual(['denied', 0]);
  expect(await fetchUnder({ ask: ['WebFetch(domain:*.test)'] }, given)).toEqual(['denied', 1]);
  expect(site.hits).toEqual([]);
  expect(await fetchUnder({ allow: [`WebFetch(domain:docs.test:${site.port})`] })).toEqual(['ok', 0]);
});
