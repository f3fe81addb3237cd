/** Colours and cursor moves; titles and links; and the short codes, such as the one that resets the character set. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal codes start with ESC
const TERMINAL_CODES = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*\u0007?|[ -/]*[0-~])/g;

/** A return to the start of the line, with the code that erases it. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal codes start with ESC
const ERASURE = /\r\u001b\[[02]?K|\u001b\[2K\r/;

/** A percentage, a count such as 3/10, a rate such as MB/s, or curl's three clocks. */
const PROGRESS = /\d ?%|(?<![\d/])\d+\/\d+(?![\d/])|\/s\b|(:[\d-]{2}:[\d-]{2} +[\d-]*){3}/;
/** What divides the cells of a table's row, such as one of a CSV file. */
const SEPARATOR = /[,;\t]\S/;

/** Its letters, without units of size. */
const wordsOf = (text: string): string => text.replace(/\d ?[kKMG]i?B?|\P{L}/gu, '');

const isRedrawnAs = (form: string, next?: string): boolean =>
  !!next && PROGRESS.test(form) && !SEPARATOR.test(form) && wordsOf(form) === wordsOf(next);

/** A CR ends a line, as in an old Mac file, unless what follows plainly takes the place of what came before. */
function settle(line: string): string {
  const unerased = line.split(ERASURE).map((part) => part.replace(TERMINAL_CODES, ''));
  const forms = (unerased.findLast(Boolean) ?? '').split('\r');
  return forms
    .slice(forms.findIndex(Boolean), forms.findLastIndex(Boolean) + 1)
    .filter((form, index, all) => !isRedrawnAs(form, all[index + 1]))
    .join('\n');
}

/** Output with no codes, and of a line that was redrawn, such as a progress bar, only the last form. */
export const withoutTerminalCodes = (output: string): string =>
  output
    .split('\n')
    .map((line) => (line.includes('\r') ? settle(line) : line.replace(TERMINAL_CODES, '')))
    .join('\n');

/** The same for a viewer, who needs no blank end. */
export const screenText = (output: string): string => withoutTerminalCodes(output).trimEnd();
