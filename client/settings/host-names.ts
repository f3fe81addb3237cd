/** People paste whole addresses, of which only the host counts. */
export const hostsIn = (text: string): string[] =>
  (text.toLowerCase().match(/[^\s,]+/g) ?? []).map((address) => address.replace(/^\w+:\/\/([^/?#]*@)?|[/?#].*/g, ''));
