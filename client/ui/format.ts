const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

export const formatTime = (at: number): string => clock.format(at);

export const folderName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;
