import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Document, Packer, Paragraph } from 'docx';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { KNOWLEDGE_LIMITS } from '../../../shared/api/library/studio.ts';
import { ask, at, get, outputs } from '../../library/editor/support.ts';
import { call } from '../../support/model.ts';
import { roleFile, startMuster } from '../../support/muster.ts';
import { longWorkbook, pdfOf } from '../../workspace/documents/samples.ts';

const path = (name, role = 'worker') => `/roles/${role}/knowledge?name=${encodeURIComponent(name)}`;
const upload = (muster, name, bytes, role) => ask(muster, 'POST', path(name, role), bytes);

async function talkTo(muster, role) {
  const team = await muster.create({ role });
  await team.send('Go');
  await team.reaches('idle');
  return team;
}

test('a role finds ranked passages in each kind of document, with their sources, after a restart', async () => {
  const queries = ['退款', '배송', '東京', '猫', 'refunded parcels', 'zebra', '" OR * NEAR(', 'order', '发票'];
  const muster = await startMuster({
    script: { leader: [queries.map((query) => call('search_knowledge', { query })), 'Done.'] },
  });
  const word = new Document({ sections: [{ children: [new Paragraph('배송은 사흘 걸립니다')] }] });
  await upload(muster, '政策.PDF', pdfOf('公司简介', '七天内可以申请退款'));
  await upload(muster, 'korea.docx', await Packer.toBuffer(word));
  await upload(muster, 'japan.txt', Buffer.from('\uFEFF本社は東京にあり、黒猫がいます。', 'utf16le'));
  await upload(muster, 'a.md', 'Parcels leave daily.');
  await upload(muster, 'b.md', `${'Nothing of note here.\r\n'.repeat(300)}We refund a lost parcel.`);
  await upload(muster, 'orders.xlsx', await longWorkbook(1));
  await upload(muster, 'gbk.csv', iconv.encode('发票号码,开具日期', 'gbk'));
  await muster.restart();

  const team = await talkTo(muster, 'worker');
  const { calls } = team.all('round.finished')[0];
  const [pdf, docx, text, single, ranked, none, syntax, sheet, legacy] = calls.map(
    ({ call }) => team.all('tool.finished', { call })[0].output,
  );
  expect(pdf).toBe('[政策.PDF, page 2]\n七天内可以申请退款');
  expect(docx).toBe('[korea.docx, paragraph 1]\n배송은 사흘 걸립니다');
  expect([text, single]).toEqual(Array(2).fill('[japan.txt, line 1]\n本社は東京にあり、黒猫がいます。'));
  expect(ranked.match(/^\[.*\]$/gm)).toEqual(['[b.md, line 271]', '[a.md, line 1]']);
  expect(sheet).toBe('[orders.xlsx, sheet Orders]\n1 | Order 1 | 1 | 2 | 3 | 4 | 5');
  expect(legacy).toBe('[gbk.csv, line 1]\n发票号码,开具日期');
  expect([none, syntax]).toEqual(Array(2).fill('No passage has these words. Try others.'));
});

test('only a trusted role that has documents gets the tool, and they go with the role', async () => {
  const files = { '.muster/roles/guest.md': roleFile('Guest') };
  const script = {
    leader: ({ tools, last }) =>
      tools.includes('search_knowledge') && !last.includes('.txt')
        ? call('search_knowledge', { query: 'key' })
        : 'Done.',
  };
  const muster = await startMuster({ script, files });
  const found = async (role) => outputs(await talkTo(muster, role), 'search_knowledge');
  const { body: scout } = await ask(muster, 'POST', '/studio/role', { text: roleFile('Scout') });
  expect(await found('scout')).toEqual([]);

  await upload(muster, 'a.txt', 'The key is under the doormat.', 'scout');
  await upload(muster, 'a.txt', 'The key is in the shed.', 'scout');
  const [database] = readdirSync(join(muster.data, 'knowledge'));
  expect(readFileSync(join(muster.data, 'knowledge', database), 'latin1')).not.toContain('doormat');
  await upload(muster, 'b.txt', 'Another key.', 'guest');
  expect(await found('scout')).toEqual(['[a.txt, line 1]\nThe key is in the shed.']);
  expect([await found('worker'), await found('guest')]).toEqual([[], []]);

  expect((await ask(muster, 'DELETE', path('b.txt', 'guest'))).body).toEqual([]);
  await ask(muster, 'DELETE', at('role', scout.file));
  expect(readdirSync(join(muster.data, 'knowledge'))).toEqual([]);
  expect((await upload(muster, 'c.txt', 'Anew', 'scout')).status).toBe(404);
  await ask(muster, 'POST', '/studio/role', { text: roleFile('Scout') });
  expect((await upload(muster, 'c.txt', 'Anew', 'scout')).body).toMatchObject([{ name: 'c.txt', bytes: 4 }]);
});

test('what cannot be read is refused with the cause', async () => {
  const muster = await startMuster();
  for (const [name, bytes, cause] of [
    ['a.exe', 'x', 'not one of the kinds'],
    ['a.pdf', 'Not a PDF', 'not what its name says'],
    ['a.docx', 'Not Word', 'not what its name says'],
    ['scan.pdf', pdfOf(''), 'has no text'],
    ['a.txt', Buffer.of(1, 0, 2), 'not what its name says'],
    ['long.txt', 'x'.repeat(KNOWLEDGE_LIMITS.characters + 1), '5 million characters'],
    ['', 'x', "document's name"],
    ['big.txt', Buffer.alloc(KNOWLEDGE_LIMITS.fileBytes + 1), '20 MB'],
  ])
    expect((await upload(muster, name, bytes)).body.error.message).toContain(cause);
  expect(await get(muster, '/roles/worker/knowledge')).toEqual([]);
});
