import { Check, CircleDot, Flag, Play, ScanSearch, Split } from 'lucide-react';
import { useId, useMemo } from 'react';
import type { Workflow, WorkflowNode } from '../../shared/protocol/workflow.ts';
import type { WorkflowRun } from '../../shared/state/process-state.ts';
import { arrange, type Box, pathThrough } from './layout.ts';

const ICONS = { start: Play, stage: CircleDot, review: ScanSearch, branch: Split, end: Flag };
const CURRENT = {
  running: 'border-accent bg-accent/10 ring-3 ring-accent/15 [&>svg]:text-accent',
  done: 'border-good/60 bg-good/10 [&>svg]:text-good',
  failed: 'border-bad/60 bg-bad/10 [&>svg]:text-bad',
  left: 'border-dashed border-muted bg-raised',
};
/** Smaller than this its words cannot be read, so it scrolls instead. */
const LEAST_SCALE = 0.75;
/** Room around a node for its ring. */
const HALO = 4;

const reveal = (node: Element | null): void => void node?.scrollIntoView({ block: 'nearest', inline: 'nearest' });

/** A workflow's nodes and edges and, with `run`, how far that has come. */
export default function WorkflowGraph({ workflow, run }: { workflow: Workflow; run?: WorkflowRun }) {
  const id = useId();
  const { boxes, arrows, frame } = useMemo(() => arrange(workflow.nodes), [workflow]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <figure aria-label={`Graph of ${workflow.name}`} tabIndex={0} className="overflow-x-auto rounded-lg">
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: the figure names it, and its nodes are text */}
      <svg
        viewBox={`${frame.x} ${frame.y} ${frame.width} ${frame.height}`}
        style={{ maxWidth: frame.width, minWidth: frame.width * LEAST_SCALE }}
        className="mx-auto w-full"
      >
        {arrows.map(({ from, points, rejects, condition }, index) => (
          <g
            key={index}
            className={`fill-none stroke-current ${rejects && rejectionsAt(from, run) ? 'text-warn' : 'text-muted/60'}`}
          >
            <title>{rejects ? 'If rejected' : condition}</title>
            <marker id={`${id}${index}`} markerWidth="8" markerHeight="8" refX="6" refY="4" orient="auto">
              <path d="M2,1 L5.5,4 L2,7" />
            </marker>
            <path
              d={pathThrough(points)}
              strokeWidth={1.25}
              strokeDasharray={rejects ? '4 3' : undefined}
              markerEnd={`url(#${id}${index})`}
            />
          </g>
        ))}
        {boxes.map((box) => (
          <NodeView key={box.node.id} box={box} run={run} />
        ))}
      </svg>
    </figure>
  );
}

const rejectionsAt = (id: string, run?: WorkflowRun): number =>
  run?.rejects.find(({ node }) => node === id)?.count ?? 0;

function NodeView({ box: { node, x, y, width, height }, run }: { box: Box; run?: WorkflowRun }) {
  const current = run?.node === node.id;
  const rejections = rejectionsAt(node.id, run);
  const passed = !current && !rejections && run?.visited.includes(node.id);
  const Icon = passed ? Check : ICONS[node.kind];
  const caption = captionOf(node, rejections);
  return (
    <foreignObject
      x={x - width / 2 - HALO}
      y={y - height / 2 - HALO}
      width={width + 2 * HALO}
      height={height + 2 * HALO}
      style={{ padding: HALO }}
    >
      <div
        ref={current ? reveal : undefined}
        aria-current={current ? 'step' : undefined}
        title={[node.name, 'goal' in node && node.goal, 'prompt' in node && node.prompt].filter(Boolean).join('\n')}
        className={`flex h-full items-center gap-2 border px-2.5 text-sm leading-4.5 ${caption ? 'rounded-lg' : 'justify-center rounded-full'} ${current ? CURRENT[run.status] : 'bg-raised'}`}
      >
        <Icon className={`size-3.5 ${passed ? 'text-good' : 'text-muted'}`} />
        <div className="min-w-0 *:truncate">
          <p className="font-medium">{node.name}</p>
          {caption && <p className={`text-xs ${rejections ? 'text-warn' : 'text-muted'}`}>{caption}</p>}
        </div>
      </div>
    </foreignObject>
  );
}

function captionOf(node: WorkflowNode, rejections: number): string | undefined {
  if (node.kind === 'review') return rejections ? `Rejected ${rejections} of ${node.maxRejects}` : 'Review gate';
  if (node.kind === 'stage') return node.role ?? 'Stage';
  return node.kind === 'branch' ? 'Branch' : undefined;
}
