import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Document, Packer, Paragraph } from 'docx';
import PptxGenJS from 'pptxgenjs';
import { expect, test } from 'vitest';
import { pdfOf, workbookOf } from '../workspace/documents/samples.ts';
import { PIXEL } from './journals.ts';
import { openTeam } from './open-team.ts';

/** A team whose leader names these files. `show` opens one of them. */
async function openFiles(context, files, browser, more = '') {
  const script = { leader: () => `${Object.keys(files).join(', ')}\n\n${more}` };
  const { muster, tab } = await openTeam(context, { files, script }, browser);
  const sheet = tab.page.getByRole('dialog');
  async function show(name) {
    if (await sheet.count()) await tab.click('Close');
    await tab.feed.getByRole('link', { name, exact: true }).click();
  }
  return { muster, tab, sheet, show };
}

function slidesOf(...texts) {
  const deck = new PptxGenJS();
  for (const text of texts)
    deck
      .addSlide()
      .addText(text, {})
      .addImage({ data: `${PIXEL.mediaType};base64,${PIXEL.data}`, altText: 'A dot' });
  return deck.write({ outputType: 'nodebuffer' });
}

test('a PDF shows its pages as they come near, and follows the file', async (context) => {
  const pages = Array.from({ length: 30 }, (_, index) => `Clause ${index + 1}.`);
  const { muster, tab, sheet, show } = await openFiles(context, { 'a.pdf': pdfOf(...pages) });
  const page = (name) => sheet.getByRole('article', { name });
  await show('a.pdf');
  await page('Page 1 of 30').locator('img').waitFor();
  expect(await page('Page 30 of 30').locator('img').count()).toBe(0);
  await tab.isAccessible();
  await page('Page 30 of 30').scrollIntoViewIfNeeded();
  await page('Page 30 of 30').getByText('Clause 30.').waitFor();

  writeFileSync(join(muster.workspace, 'a.pdf'), pdfOf('Rewritten'));
  await page('Page 1 of 1').getByText('Rewritten').waitFor();
});

test('slides show their pictures, and workbooks and CSV files their cells', async (context) => {
  const { tab, sheet, show } = await openFiles(context, {
    'a.pptx': await slidesOf('Welcome', 'Goodbye'),
    'a.xlsx': await workbookOf(
      { Cover: '', Sums: '<row r="3"><c r="B3" s="1"><f>10/3</f><v>3.3333</v></c></row>' },
      { formats: ['0.00'] },
    ),
    'a.csv': 'Town;Size\nKöln;"1;5"\n',
  });
  await show('a.pptx');
  const second = sheet.getByRole('article', { name: 'Slide 2 of 2' });
  await second.getByText('Goodbye').waitFor();
  await second.getByRole('img', { name: 'A dot' }).waitFor();

  await show('a.xlsx');
  await sheet.getByText('There are no cells here.').waitFor();
  await tab.click('Sums');
  await expect.poll(() => sheet.locator('tbody :is(th, td)').allInnerTexts()).toEqual(['3', '', '3.33']);
  expect(await sheet.locator('td').last().getAttribute('title')).toContain('=10/3');
  await tab.isAccessible();

  await show('a.csv');
  await expect.poll(() => sheet.locator('td').allInnerTexts()).toEqual(['Town', 'Size', 'Köln', '1;5']);
  await tab.click('Source');
  await tab.sees('Town;Size');
});

test("no file runs script with the page's origin, even without the content policy", async (context) => {
  const run = "top.localStorage.setItem('ran','yes')";
  const markup = `<img src=x: onerror="${run}"><script>${run}</script>`;
  const files = {
    'a.svg': `<svg xmlns="http://www.w3.org/2000/svg" width="80" height="40" onload="${run}"><script>${run}</script><text y="20">Drawn</text></svg>`,
    'a.html': `<p>Drawn</p>${markup}<a href="javascript:${run}" target="_top">Press</a>`,
    'a.md': `${markup}\n\n[Press](javascript:${run}) [Data](data:text/html,x) ![Again](a.svg)`,
    'a.csv': `Cell\n"${markup.replaceAll('"', '""')}"`,
    'a.docx': await Packer.toBuffer(new Document({ sections: [{ children: [new Paragraph(markup)] }] })),
    'a.pptx': await slidesOf(markup),
    'a.png': markup,
  };
  const browser = { bypassCSP: true, expected: /Blocked script|Unsafe attempt|sandboxed|ERR_UNKNOWN_URL_SCHEME/ };
  const { tab, sheet, show } = await openFiles(context, files, browser, '![Chart](a.svg)');

  const chart = tab.feed.getByRole('img', { name: 'Chart' });
  expect(await chart.evaluate((image) => image.decode().then(() => image.naturalWidth))).toBe(80);
  // With “Open image in new tab”, a blob would have the page's origin.
  expect(await chart.getAttribute('src')).toMatch(/^data:image\/svg/);

  for (const name of ['a.svg', 'a.html']) {
    await show(name);
    await sheet.frameLocator('iframe').getByText('Drawn').waitFor();
  }
  await sheet.frameLocator('iframe').getByText('Press').click();
  for (const name of ['a.csv', 'a.docx', 'a.pptx', 'a.png', 'a.md']) {
    await show(name);
    await sheet.getByText(markup).waitFor();
  }
  await sheet.getByRole('img', { name: 'Again' }).waitFor();
  expect(await sheet.getByRole('link').count()).toBe(1);
  expect(await tab.page.evaluate(() => localStorage.getItem('ran'))).toBeNull();
});
