// What the fields of the model dialog say, as the API takes it.
import type { Connection, ModelEntry, Prices, Provider } from '../../shared/api/models.ts';
import { numberIn, textIn } from '../ui/field.tsx';

export const PRICE_LABELS: Record<keyof Prices, string> = {
  input: 'Input',
  output: 'Output',
  cached: 'Cache read',
  written: 'Cache write',
};

export const connectionIn = (form: FormData): Connection => ({
  provider: textIn(form, 'provider') as Provider | undefined,
  baseUrl: textIn(form, 'baseUrl'),
  apiKey: textIn(form, 'apiKey'),
});

export function entryIn(form: FormData): ModelEntry {
  return {
    ...connectionIn(form),
    model: textIn(form, 'model') ?? '',
    contextWindow: numberIn(form, 'contextWindow'),
    prices: pricesIn(form),
    quirks: quirksIn(form),
  };
}

function quirksIn(form: FormData): ModelEntry['quirks'] {
  const text = textIn(form, 'quirks');
  try {
    return text && JSON.parse(text);
  } catch {
    throw new Error('“Quirks, as JSON” is not valid JSON. Check its quotation marks, commas and brackets.');
  }
}

function pricesIn(form: FormData): Prices | undefined {
  const [input, output, cached, written] = Object.keys(PRICE_LABELS).map((name) => numberIn(form, name));
  if (input !== undefined && output !== undefined) return { input, output, cached, written };
  if ((input ?? output ?? cached ?? written) === undefined) return undefined;
  throw new Error('Give the prices of both “Input” and “Output”, or none.');
}
