import type { Provider, Quirks } from '../../../shared/api/models.ts';
import { API_QUIRKS, PLAIN, PRESETS } from './presets.ts';

const overlay = (base: Required<Quirks>, layer: Quirks = {}): Required<Quirks> => ({
  ...base,
  ...layer,
  extra: { ...base.extra, ...layer.extra },
  rename: { ...base.rename, ...layer.rename },
});

/** The API's quirks, then the provider's, then those of its models of that name, then the user's. */
export function quirksOf(provider: Provider | undefined, model: string, own: Quirks | undefined): Required<Quirks> {
  const { quirks, models = [] } = provider ? PRESETS[provider] : {};
  const matching = models.filter(([pattern]) => pattern.test(model.toLowerCase())).map(([, more]) => more);
  const layers = [quirks, ...matching, own];
  const { api } = layers.reduce(overlay, PLAIN);
  return [API_QUIRKS[api], ...layers].reduce(overlay, PLAIN);
}
