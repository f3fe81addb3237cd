import type { Provider, Quirks } from '../../../shared/api/models.ts';
import { API_QUIRKS, PLAIN, PRESETS } from './presets.ts';

const overlay = (base: Required<Quirks>, layer: Quirks = {}): Required<Quirks> => ({
  ...base,
  ...layer,
  extra: { ...base.extra, ...layer.extra },
  toolExtra: { ...base.toolExtra, ...layer.toolExtra },
  rename: { ...base.rename, ...layer.rename },
});

/** The API's quirks, then the provider's, then those of its models of that name, then each of `more`. */
export function quirksOf(
  provider: Provider | undefined,
  model: string,
  ...more: (Quirks | undefined)[]
): Required<Quirks> {
  const { quirks, models = [] } = provider ? PRESETS[provider] : {};
  const matching = models.filter(([pattern]) => pattern.test(model.toLowerCase())).map(([, layer]) => layer);
  const layers = [quirks, ...matching, ...more];
  const { api } = layers.reduce(overlay, PLAIN);
  return [API_QUIRKS[api], ...layers].reduce(overlay, PLAIN);
}
