// The fonts of a chart. One comes with Muster, so that a computer without any still draws text.
import { fileURLToPath } from 'node:url';
import { createCanvas, GlobalFonts } from '@napi-rs/canvas';

/** Liberation Sans, which has Latin, Greek and Cyrillic letters as wide as Arial's. */
const OWN = 'Muster Sans';
for (const weight of ['Regular', 'Bold']) {
  const file = import.meta.resolve(`pdfjs-dist/standard_fonts/LiberationSans-${weight}.ttf`);
  GlobalFonts.registerFromPath(fileURLToPath(file), OWN);
}

/** No font has it, so each draws its mark for a missing character. */
const NONCHARACTER = '\uFFFF';
const canvas = createCanvas(32, 32);

function pixelsOf(character: string, family: string): Buffer {
  const brush = canvas.getContext('2d');
  brush.clearRect(0, 0, canvas.width, canvas.height);
  brush.font = `20px "${family}"`;
  brush.fillText(character, 8, 22);
  return Buffer.from(canvas.data());
}

const canDraw = (family: string, character: string): boolean =>
  !pixelsOf(character, family).equals(pixelsOf(NONCHARACTER, family));

/** A CSS list of the families that `text` needs. Throws rather than let a chart have empty boxes for letters. */
export function familiesFor(text: string): string {
  const families = [OWN];
  const installed = GlobalFonts.families.map(({ family }) => family);
  const missing = [...new Set(text.match(/[\p{L}\p{N}\p{P}\p{S}]/gu))].filter((character) => {
    const family = [...families, ...installed].find((each) => canDraw(each, character));
    if (family && !families.includes(family)) families.push(family);
    return !family;
  });
  if (missing.length > 0)
    throw new Error(
      `No font on this computer has ${missing.slice(0, 10).join(' ')}. Label the chart in Latin, Greek or Cyrillic letters, or ask the user to install a font such as Noto Sans.`,
    );
  return families.map((family) => `"${family}"`).join(', ');
}
