import { expect, test } from 'vitest';
import { serve, startAgent, startSite } from '../../features/web/support.ts';
import { call } from '../../support/model.ts';
import { failure, SECRET, setUp } from '../../support/tools.ts';
import { longWorkbook, pdfOf, pdfOfDrawings, SCAN, textAt } from './samples.ts';

test('an attached document is read by the path in its message', async () => {
  const { muster, team, call } = await setUp();
  const upload = { method: 'POST', body: pdfOf('Pay by June') };
  const { path } = await (
    await muster.api(`/conversations/${team.conversation}/attachments?name=a bill.pdf`, upload)
  ).json();
  await team.send('When is it due?', { attachments: [path] });
  await team.reaches('idle');
  const [, named] = /Attached files:\n(\S+)/.exec(muster.model.requests[0].text);
  expect(await call('read_file', { path: named })).toContain('Pay by June');
});

test('web_fetch reads a document by page, whatever type the server gives it', async () => {
  const site = await startSite({
    '/paper': serve('application/octet-stream', pdfOf('Abstract', 'Method')),
    '/scan': serve('application/pdf', pdfOfDrawings([SCAN])),
    '/orders': serve('text/html', await longWorkbook(2)),
    '/login.pdf': serve('application/pdf', 'Please sign in.'),
  });
  const agent = await startAgent({ create: { permissions: 'unrestricted' } });
  const get = (path) => agent.fetch(site.at('docs.test', path));
  expect((await get('/paper')).output).toContain('[Page 1]\nAbstract\n[Page 2]\nMethod');
  const { results } = await agent.run([call('web_fetch', { url: site.at('docs.test', '/paper'), pages: '2' })]);
  expect(results[0].output).toBe('[A PDF of 2 pages.]\n[Page 2]\nMethod');
  expect((await get('/scan')).images).toHaveLength(1);
  expect((await get('/orders')).output).toContain('2 | Order 2 | 2 | 4');
  expect((await get('/login.pdf')).output).toBe('Please sign in.');
});

test('a search looks into a document that it names, and otherwise says that it did not', async () => {
  const { call } = await setUp({
    'docs/a.pdf': pdfOf('Terms', 'No refund after June'),
    'orders.xlsx': await longWorkbook(30),
    'secrets/.env.pdf': pdfOf('Hidden'),
  });
  const search = (pattern, path) => call('search_files', { pattern, path });
  expect(await search('(?i)REFUND', 'docs/a.pdf')).toBe('docs/a.pdf:page 2:No refund after June');
  expect(await search('Order 27', 'orders.xlsx')).toBe('orders.xlsx:sheet 1:27 | Order 27 | 27 | 54 | 81 | 108 | 135');
  expect(await search('zebra', 'docs/a.pdf')).toBe('No matches.');
  expect(await search('zebra')).toBe(
    'No matches. A document is searched only when it is the path: docs/a.pdf, orders.xlsx.',
  );
  expect(await failure(search('.', 'secrets/.env.pdf'))).toContain('closed to searches');
});

test('text is not saved under the name of a document', async () => {
  const { call } = await setUp();
  for (const path of ['report.docx', 'Sales.XLSX', 'report.pdf'])
    expect(await failure(call('write_file', { path, content: '# Report' }))).toContain('would not open');
  await call('write_file', { path: 'drawn.pdf', content: pdfOf('By hand').toString() });
  expect(await call('read_file', { path: 'drawn.pdf' })).toContain('By hand');
});

test("a preview gives text in UTF-8, and neither it nor a tool shows a document's secret", async () => {
  const { muster, team, call } = await setUp({
    'a.pdf': pdfOf(`Key ${SECRET}`),
    'old.txt': Buffer.from('Grüße aus Köln', 'latin1'),
    'torn.pdf': '%PDF-1.4',
  });
  const preview = (path) => muster.api(`/conversations/${team.conversation}/file?as=preview&path=${path}`);
  const response = await preview('a.pdf');
  expect(await response.text()).toBe('[Page 1]\nKey [redacted secret]\n');
  expect(response.headers.get('muster-redacted')).toBe('true');
  expect(await (await preview('old.txt')).text()).toBe('Grüße aus Köln');
  expect((await (await preview('torn.pdf')).json()).error.message).toContain('damaged');
  expect(await call('read_file', { path: 'a.pdf' })).toContain('Key [redacted secret]');
  expect(await call('search_files', { pattern: 'Key', path: 'a.pdf' })).toContain('Key [redacted secret]');
});

test('a page whose text holds a secret is not shown as an image', async () => {
  const pages = [SECRET, 'none'].map((key) => SCAN + textAt('Account') + textAt(`Key ${key}`, 20, 680));
  const { call } = await setUp({ 'a.pdf': pdfOfDrawings(pages) });
  expect((await call('read_file', { path: 'a.pdf', pages: '1', limit: 1 })).images).toBeUndefined();
  expect((await call('read_file', { path: 'a.pdf', pages: '2', limit: 1 })).images).toHaveLength(1);
});
