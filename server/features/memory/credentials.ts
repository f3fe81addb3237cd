// Muster knows only its own secrets. Those of other services, which people paste into a conversation, are known by their form.
import { REDACTED } from '../../platform/secrets/secrets.ts';

/** In each, the first group is what stays. */
const FORMS = [
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[^-]{0,8000}-----END [A-Z ]{0,20}PRIVATE KEY-----|(?:\s[\w+/=]{16,})*)/g,
  /()(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AIza)(?=[\w-]{0,40}\d)[\w-]{20,}/g,
  /()\bA[KS]IA[A-Z\d]{16}\b/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
  // The password in a URL.
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@$<[]{6,200}(?=@)/g,
  // A value with a digit that follows a credential's name, unless it is a variable, a path or a URL.
  /((?:password|passphrase|secret|token|(?:api|access|secret)[ _-]?key)["'`]?(?: is | ?[:=] ?)["'`]?)(?![$<[~./]|https?:)(?=[^\s"'`]{0,40}\d)[^\s"'`]{8,}/gi,
];

export const withoutCredentials = (text: string): string =>
  FORMS.reduce((result, form) => result.replace(form, `$1${REDACTED}`), text);
