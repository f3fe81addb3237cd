import type { ParsedWorkflow } from '../../shared/api-workflows.ts';
import { Blank } from '../conversation/sheet.tsx';
import { Tag } from '../ui/marks.tsx';
import { useAnswerTo } from './verdict.tsx';

/** The workflow that a text describes, as it is typed. It fills the room beside the editor. */
export function WorkflowPreview({ text }: { text: string }) {
  const { body, error } = useAnswerTo<ParsedWorkflow>('workflows/parse', text);
  if (!body?.workflow) return <Blank error={error}>{body && 'The preview appears once the text is valid.'}</Blank>;
  return (
    <ol aria-label="Steps" className="mx-auto max-w-xs space-y-2 p-5">
      {body.workflow.nodes.map(({ id, name, kind }) => (
        <li key={id} className="flex items-center gap-2 rounded-lg border bg-raised px-3 py-2 text-sm">
          <span className="flex-1 truncate font-medium">{name}</span>
          <Tag>{kind}</Tag>
        </li>
      ))}
    </ol>
  );
}
