import type * as PriceList from '@pydantic/genai-prices';
import type { ModelEntry, Prices, Provider } from '../../../shared/api/models.ts';
import type { Usage } from '../../../shared/protocol/records.ts';
import { lazyPackage } from '../../platform/lazy-package.ts';
import { PRESETS } from './presets.ts';

const priceList = lazyPackage<typeof PriceList>('@pydantic/genai-prices');

/** Looks in the list that the package carries. It is large, so it is loaded for the first model that may be in it. */
function lookUp(provider: Provider | undefined, model: string, usage: PriceList.Usage = {}) {
  const providerId = provider && PRESETS[provider].listedAs;
  if (!providerId) return undefined;
  return priceList().calcPrice(usage, model, { providerId }) ?? undefined;
}

export const listedWindow = (provider: Provider | undefined, model: string): number | undefined =>
  lookUp(provider, model)?.model.context_window;

/** For a price that rises with the size of a request, the lowest. */
export function listedPrices(provider: Provider | undefined, model: string): Prices | undefined {
  const listed = lookUp(provider, model)?.model_price ?? {};
  const [input, output, cached, written] = ['input', 'output', 'cache_read', 'cache_write'].map((name) => {
    const price = listed[`${name}_mtok`];
    return typeof price === 'object' ? price.base : price;
  });
  return input === undefined || output === undefined ? undefined : { input, output, cached, written };
}

export function costOf(
  provider: Provider | undefined,
  { model, prices }: ModelEntry,
  usage: Usage,
): number | undefined {
  const { input, cached, written = 0, output } = usage;
  if (!prices) {
    const counts = { input_tokens: input, cache_read_tokens: cached, cache_write_tokens: written };
    return lookUp(provider, model, { ...counts, output_tokens: output })?.total_price;
  }
  const cache = cached * (prices.cached ?? prices.input) + written * (prices.written ?? prices.input);
  return ((input - cached - written) * prices.input + cache + output * prices.output) / 1e6;
}
