// A patch replaces a list whole, so each hidden address must say which one it stands for.
import { hash } from 'node:crypto';
import { HIDDEN, type Receiver, VARIABLE } from '../../../shared/api/settings.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';

/** Such as `https://ntfy.sh/(hidden)#1f0c9a`. */
export const hideAddress = (url: string): string =>
  VARIABLE.test(url) ? url : `${new URL(url).origin}/${HIDDEN}#${hash('sha256', url).slice(0, 6)}`;

/** Puts the saved address in place of each hidden one. A page cannot tell that it adds one twice, so repeats go. */
export function revealAddresses(given: Receiver[], saved: Receiver[]): Receiver[] {
  const revealed = given.map((receiver) => {
    if (!receiver.url.includes(HIDDEN)) return receiver;
    const url = saved.find((each) => hideAddress(each.url) === receiver.url)?.url;
    if (!url) throw new Refusal('invalid', `notify: ${receiver.url} is no saved address. Give the whole address.`);
    return { ...receiver, url };
  });
  return [...new Map(revealed.map((receiver) => [`${receiver.url} ${receiver.format}`, receiver])).values()];
}
