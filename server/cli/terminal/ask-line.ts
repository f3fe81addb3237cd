import { createInterface } from 'node:readline';

/** One line from the person at the terminal, or nothing if they press Ctrl-C or Ctrl-D in its place. */
export function askLine(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, output: process.stderr, signal });
  return new Promise((resolve) => {
    let answer: string | undefined;
    lines.on('close', () => {
      if (answer === undefined) console.error();
      resolve(answer);
    });
    lines.question(question, (typed) => {
      answer = typed.trim();
      lines.close();
    });
  });
}

export const confirm = async (question: string, signal?: AbortSignal): Promise<boolean> =>
  /^y(es)?$/i.test((await askLine(`${question} [y/N] `, signal)) ?? '');
