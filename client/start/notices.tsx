import { TriangleAlert } from 'lucide-react';
import type { RoleList } from '../../shared/api/conversations.ts';
import type { LibraryView } from '../../shared/api/models.ts';
import { linkToPage } from '../app/route.ts';
import { youAreAtLeast } from '../people/you.ts';
import { useApi, useOnReturn } from '../session/use-api.ts';
import { Banner } from '../ui/banner.tsx';

export function RefusedFiles({ title, refused = [] }: { title: string; refused?: RoleList['refused'] }) {
  if (refused.length === 0) return null;
  return (
    <Banner icon={TriangleAlert} tone="warn">
      <p className="font-medium">{title}</p>
      {refused.map(({ file, reason }, place) => (
        <p key={place} className="mt-1.5 text-muted">
          <span className="code block text-ink">{file}</span> {reason}
        </p>
      ))}
    </Banner>
  );
}

/** Says so before the job is typed, if the model that would get it cannot be called. */
export function ModelProblem({ chosen }: { chosen?: string }) {
  const { body: library, reload } = useApi<LibraryView>('models');
  useOnReturn(reload);
  if (!library) return null;
  const named = chosen ?? library.default ?? '';
  const entry = [...library.models, ...library.agents].find(({ name }) => name === (library.aliases[named] ?? named));
  if (!entry?.problem) return null;
  return (
    <Banner icon={TriangleAlert} tone="warn">
      <p className="font-medium">{entry.name} cannot be used yet</p>
      <p className="text-muted">{entry.problem}</p>
      {youAreAtLeast('owner') && (
        <a href={linkToPage('settings', 'models')} className="mt-1 inline-block underline">
          Manage models
        </a>
      )}
    </Banner>
  );
}
