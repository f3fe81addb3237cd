// Failures in a user's words: what happened, what the provider said, and what to do.
import { headline, messageOf } from '../../../shared/util/text.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { ModelError } from '../../team/ports.ts';
import { type Endpoint, shownUrl } from '../endpoint.ts';

export interface Diagnosis {
  kind: ModelError['kind'];
  /** Continues "The model at URL". */
  what: string;
  advice: string;
  /** The account cannot pay for more requests, so a fallback model should take over at once. */
  noCredit?: boolean;
  /** It is limiting requests, or overloaded. */
  busy?: boolean;
}

/** A failed call to a provider. */
export class ProviderError extends ModelError {
  noCredit?: boolean;
  /** The HTTP status, unless the error came inside a stream. */
  status?: number;
  /** The provider's own words, redacted. */
  quote = '';
  /** More of them, after the name of the field at fault if that was given apart. Not redacted, so never shown. */
  complaint = '';
}

const QUOTE_LENGTH = 500;
export const TRY_AGAIN = 'Try again in a moment.';

export function failure(endpoint: Endpoint, diagnosis: Diagnosis, quote = ''): ProviderError {
  const { kind, what, advice, noCredit, busy } = diagnosis;
  const secrets = endpoint.secrets();
  // Redacted before it is cut, which could leave half a key.
  const said = headline(redact(quote, secrets), QUOTE_LENGTH);
  const message = `The model at ${shownUrl(endpoint.baseUrl)} ${what}${said ? `: "${said}"` : ''}. ${advice}`;
  return Object.assign(new ProviderError(kind, redact(message, secrets), { busy }), { noCredit, quote: said });
}

export const silent = (endpoint: Endpoint): ModelError =>
  failure(endpoint, {
    kind: 'temporary',
    what: `was silent for ${endpoint.silenceTimeout} s`,
    advice: 'Try again, or raise MUSTER_SILENCE_TIMEOUT if it needs longer.',
  });

export const brokenOff = (endpoint: Endpoint): ModelError =>
  failure(endpoint, { kind: 'temporary', what: 'broke off before its reply was complete', advice: TRY_AGAIN });

export const garbled = (endpoint: Endpoint, quote: string): ModelError =>
  failure(endpoint, { kind: 'temporary', what: 'sent something that could not be read', advice: TRY_AGAIN }, quote);

const OUT_OF_REACH: Diagnosis = {
  kind: 'temporary',
  what: 'could not be reached',
  advice: 'Check the network and the base URL.',
};
const CONNECTION_FAULTS: [code: RegExp, Diagnosis][] = [
  [
    /ECONNREFUSED/,
    {
      kind: 'temporary',
      what: 'refused the connection',
      advice: 'Check that its server is running and that the base URL is right.',
    },
  ],
  [
    /CERT|UNABLE_TO_VERIFY/,
    {
      kind: 'fatal',
      what: 'has a certificate that cannot be trusted',
      advice: 'If it comes from a private authority, name that authority’s file in NODE_EXTRA_CA_CERTS.',
    },
  ],
  [
    /EPROTO|WRONG_VERSION_NUMBER|^HPE_/,
    {
      kind: 'fatal',
      what: 'speaks another protocol',
      advice: 'Check the port, and whether the base URL should begin with http: or https:.',
    },
  ],
  [/ENOTFOUND|EAI_AGAIN/, { ...OUT_OF_REACH, what: 'could not be reached, because no host has that name' }],
  [/ECONNRESET|EPIPE/, { ...OUT_OF_REACH, what: 'could not be reached, because the connection was closed' }],
  [/UNREACH|ETIMEDOUT/, { ...OUT_OF_REACH, what: 'could not be reached, because its host does not answer' }],
];

export function unreachable(endpoint: Endpoint, error: NodeJS.ErrnoException): ModelError {
  const { code = '' } = error;
  const diagnosis = CONNECTION_FAULTS.find(([pattern]) => pattern.test(code))?.[1];
  // The system's own words help only where there is no diagnosis.
  return diagnosis ? failure(endpoint, diagnosis) : failure(endpoint, OUT_OF_REACH, messageOf(error) || code);
}
