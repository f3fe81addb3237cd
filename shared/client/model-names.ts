import type { LibraryView } from '../api/models.ts';

/** What can be chosen wherever a model can, each with a few words about it: models, and the agents that are installed. */
export const choosableIn = (library?: LibraryView): { name: string; hint: string }[] => [
  ...(library?.models ?? []).map(({ name, problem, baseUrl }) => ({ name, hint: problem ?? baseUrl })),
  ...(library?.agents ?? [])
    .filter(({ installed }) => installed)
    .map(({ name, problem, command }) => ({ name, hint: problem ?? `Runs ${command}` })),
];
