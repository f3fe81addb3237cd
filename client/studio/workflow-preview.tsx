import type { ParsedWorkflow } from '../../shared/api/library/workflows.ts';
import { useAnswerTo } from '../session/use-api.ts';
import { Blank } from '../ui/empty.tsx';
import WorkflowGraph from '../workflow/graph.tsx';

/** The workflow that a text describes, as it is typed. It fills the room beside the editor. */
export function WorkflowPreview({ text }: { text: string }) {
  const { body, error } = useAnswerTo<ParsedWorkflow>('workflows/parse', { text });
  if (!body?.workflow) return <Blank error={error}>{body && 'The preview appears once the text is valid.'}</Blank>;
  return (
    <div className="p-5">
      <WorkflowGraph workflow={body.workflow} />
    </div>
  );
}
