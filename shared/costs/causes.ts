/** What can break a provider's cache, in words. */
export const CACHE_BREAKS = {
  compaction: 'The history was summarised',
  clearing: 'Old output was cleared from the history',
  rewind: 'The conversation was rewound or copied',
  model: 'The model or its thinking mode changed',
  role: 'The role changed',
  tools: 'The tools changed',
  pause: 'A pause outlasted the cache',
  provider: 'The provider missed',
};
export type CacheBreak = keyof typeof CACHE_BREAKS;
