// What the owner has granted a role: hosts that need no consent, and secrets that go only to them.
import type { Settings } from '../../../shared/api/settings.ts';
import type { Scope } from '../../team/tool.ts';
import { matchesHost } from '../../workspace/permissions/patterns.ts';
import { type Endpoint, targetOf } from './endpoints.ts';
import { formsOf } from './secret-forms.ts';

export interface Grant {
  covers(endpoint: Endpoint): boolean;
  hasSecretsFor(endpoint: Endpoint): boolean;
  /** `text` with the value of each secret that it names as `{{NAME}}`. Other braces stay as they are. */
  fill(text: string, encode?: (value: string) => string): string;
  /** The reverse of `fill`, for encoded values too. */
  hide(text: string): string;
  /** What `hide` looks for. */
  patterns: RegExp[];
  news: string;
}

/** A URL's path has its braces escaped. */
const PLACEHOLDER = /(?:\{|%7B){2}([^{}%]{1,100})(?:\}|%7D){2}/gi;

export function grantOf({ grants }: Settings, { role, setup }: Scope): Grant {
  const { hosts = [], secrets = {} } = (!setup.untrusted && grants[role]) || {};
  // A variable that is not set reads as empty. Longest first, because one secret may contain another.
  const values = new Map(
    Object.entries(secrets)
      .filter(([, value]) => value)
      .sort(([, a], [, b]) => b.length - a.length),
  );
  const names = [...values.keys()].map((name) => `{{${name}}}`);
  const patterns = [...values.values()].map(formsOf);
  const secretNews = ` For those hosts only, write ${names.join(', ')} in a header, URL or typed text, and the secret is filled in.`;
  const covers = (endpoint: Endpoint): boolean => hosts.some((host) => matchesHost(host, targetOf(endpoint)));
  return {
    covers,
    hasSecretsFor: (endpoint) => values.size > 0 && covers(endpoint),
    fill: (text, encode = String) =>
      text.replace(PLACEHOLDER, (written, name: string) => {
        const value = values.get(name);
        return value ? encode(value) : written;
      }),
    hide: (text) => patterns.reduce((rest, pattern, index) => rest.replace(pattern, () => `${names[index]}`), text),
    patterns,
    news:
      hosts.length === 0
        ? ''
        : `Your web tools need no approval for ${hosts.join(', ')}.${names.length > 0 ? secretNews : ''}`,
  };
}
