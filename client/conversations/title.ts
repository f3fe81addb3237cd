export const titleOf = (named?: { title: string }): string => named?.title || 'New conversation';
