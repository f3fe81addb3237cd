/** Text with its control and direction-changing characters spelled out, so that it cannot drive a terminal or fool its reader. */
export const printable = (text: string): string =>
  text.replace(
    /(?!\r\n)[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
    (character) => `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
