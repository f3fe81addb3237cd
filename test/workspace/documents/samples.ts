// Documents for tests and benchmarks, written as their formats' specifications describe them.
import JSZip from 'jszip';

/** It names a standard Chinese character map, as older PDFs do, and also has Latin letters. */
const CHINESE = `<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/FontDescriptor<</FontName/STSong-Light/Flags 6>>>>]>>`;
const FONTS = `/Font<</Latin<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/Chinese ${CHINESE}>>`;

/** The drawing of a text at a place on a page of 600 by 800 points. */
export const textAt = (text, x = 20, y = 700) =>
  /^\p{ASCII}*$/u.test(text)
    ? `BT /Latin 12 Tf ${x} ${y} Td (${text}) Tj ET\n`
    : `BT /Chinese 12 Tf ${x} ${y} Td <${Buffer.from(text, 'utf16le').swap16().toString('hex')}> Tj ET\n`;

/** The drawing of a red picture over the whole page. */
export const SCAN = 'q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /RGB /F /AHx ID ff0000> EI Q\n';

const streamOf = (content, entries = '') => `<<${entries}/Length ${content.length}>>\nstream\n${content}\nendstream`;

/** A page for each drawing. `forms` are further drawings, which any drawing calls with `/Form0 Do` and so on. */
export function pdfOfDrawings(drawings, { page = '', stream = '', trailer = '', forms = [] } = {}) {
  const firstPage = 4 + forms.length;
  const kids = drawings.map((_, index) => `${firstPage + 2 * index} 0 R`).join(' ');
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Kids[${kids}]/Count ${drawings.length}>>`,
    `<<${FONTS}/XObject<<${forms.map((_, index) => `/Form${index} ${4 + index} 0 R`).join('')}>>>>`,
    ...forms.map((form) => streamOf(form, '/Subtype/Form/BBox[0 0 600 800]/Resources 3 0 R')),
    ...drawings.flatMap((drawing, index) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources 3 0 R/Contents ${firstPage + 2 * index + 1} 0 R${page}>>`,
      streamOf(drawing, stream),
    ]),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF`;
  return Buffer.from(file + table + end, 'latin1');
}

/** A page for each text. */
export const pdfOf = (...texts) => pdfOfDrawings(texts.map((text) => textAt(text)));

export function zipOf(files) {
  const zip = new JSZip();
  for (const [name, content] of Object.entries(files)) zip.file(name, content);
  return zip.generateAsync({ type: 'nodebuffer', compression: 'DEFLATE', compressionOptions: { level: 1 } });
}

const linksTo = (...links) =>
  `<Relationships>${links.map(([type, target], index) => `<Relationship Id="r${index}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`;

/** `sheets` has the XML inside each sheet by its name. A cell's style `s` counts from 1 in `formats`. */
export function workbookOf(sheets, { strings = [], formats = [], properties = '' } = {}) {
  const names = Object.keys(sheets);
  const listed = names.map((name, index) => `<sheet name="${name}" sheetId="${index + 1}" r:id="r${index}"/>`);
  const patterns = formats.map((format, index) => `<numFmt numFmtId="${164 + index}" formatCode='${format}'/>`);
  const styles = formats.map((_, index) => `<xf numFmtId="${164 + index}"/>`);
  return zipOf({
    '_rels/.rels': linksTo(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': `<workbook><workbookPr ${properties}/><sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': linksTo(
      ...names.map((_, index) => ['worksheet', `sheet${index}.xml`]),
      ['sharedStrings', 'strings.xml'],
      ['styles', 'styles.xml'],
    ),
    'xl/strings.xml': `<sst>${strings.map((text) => `<si><t>${text}</t></si>`).join('')}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts>${patterns.join('')}</numFmts><cellXfs><xf/>${styles.join('')}</cellXfs></styleSheet>`,
    ...Object.fromEntries(
      names.map((name, index) => [`xl/sheet${index}.xml`, `<worksheet>${sheets[name]}</worksheet>`]),
    ),
  });
}

/** One sheet whose rows each hold a name of their own and five numbers. */
export function longWorkbook(count) {
  const strings = Array.from({ length: count }, (_, index) => `Order ${index + 1}`);
  const rows = strings.map((_, index) => {
    const numbers = [...'BCDEF'].map(
      (column, at) => `<c r="${column}${index + 1}"><v>${(index + 1) * (at + 1)}</v></c>`,
    );
    return `<row r="${index + 1}"><c r="A${index + 1}" t="s"><v>${index}</v></c>${numbers.join('')}</row>`;
  });
  return workbookOf({ Orders: `<sheetData>${rows.join('')}</sheetData>` }, { strings });
}
