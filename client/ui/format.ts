const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

export const formatTime = (at: number): string => clock.format(at);

export function formatTokens(usage: { input: number; output: number; estimated: boolean }): string {
  return `${usage.estimated ? '~' : ''}${compact.format(usage.input + usage.output)} tokens`;
}

export const folderName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;
