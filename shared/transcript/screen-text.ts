/** Colours and cursor moves; titles and links; and the short codes, such as the one that resets the character set. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal codes start with ESC
const TERMINAL_CODES = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*\u0007?|[ -/]*[0-~])/g;

/** Output as a terminal would leave it: no codes, and of a line that was redrawn, such as a progress bar, the last form. */
export const withoutTerminalCodes = (output: string): string =>
  output
    .replace(TERMINAL_CODES, '')
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n');

/** The same for a viewer, who needs no blank end. */
export const screenText = (output: string): string => withoutTerminalCodes(output).trimEnd();
