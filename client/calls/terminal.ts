// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal colour and cursor codes start with ESC
const TERMINAL_CODES = /\u001b\[[\d;?]*[A-Za-z]/g;

/** Output as a terminal would leave it: no codes, and of a line that was redrawn, such as a progress bar, the last form. */
export const screenText = (output: string): string =>
  output
    .replace(TERMINAL_CODES, '')
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .trimEnd();
