import { Graph, layout } from '@dagrejs/dagre';
import type { WorkflowNode } from '../../shared/protocol/workflow.ts';

interface Point {
  x: number;
  y: number;
}
/** `x` and `y` are its centre. */
export type Box = Point & { node: WorkflowNode; width: number; height: number };
interface Link {
  from: string;
  to: string;
  rejects?: boolean;
  condition?: string;
}

const MARGIN = 12;
const GAP = 32;

const sizeOf = ({ kind }: WorkflowNode) =>
  kind === 'start' || kind === 'end' ? { width: 104, height: 28 } : { width: 156, height: 46 };

/** The layout keeps its nodes in plain objects, where an id such as `constructor` is taken. */
const keyOf = (id: string): string => `#${id}`;

function linksOf(node: WorkflowNode): Link[] {
  const from = node.id;
  if (node.kind === 'end') return [];
  if (node.kind === 'branch') return node.routes.map(({ target, condition }) => ({ from, to: target, condition }));
  return [{ from, to: node.next }, ...(node.kind === 'review' ? [{ from, to: node.rejectTo, rejects: true }] : [])];
}

/** Where everything goes. Nodes with a `position` keep it, and the others are laid out from the top down, under those. */
export function arrange(nodes: WorkflowNode[]) {
  const links = nodes.flatMap(linksOf);
  const graph = new Graph({ multigraph: true });
  const top = Math.max(0, ...nodes.map((node) => (node.position ? node.position.y + sizeOf(node).height + GAP : 0)));
  graph.setGraph({ ranksep: GAP, nodesep: 16, edgesep: 20, marginy: top });
  for (const node of nodes) if (!node.position) graph.setNode(keyOf(node.id), sizeOf(node));
  // The way back from a review goes round the side, so that the way forward stays straight.
  const ahead = new Set(links.flatMap(({ to, rejects }) => (rejects ? [] : to)));
  for (const [index, link] of links.entries()) {
    const [from, to] = [keyOf(link.from), keyOf(link.to)];
    const goesBack = from === to || (link.rejects && ahead.has(link.to));
    if (!goesBack && graph.hasNode(from) && graph.hasNode(to)) graph.setEdge(from, to, {}, `${index}`);
  }
  if (graph.nodeCount() > 0) layout(graph);

  const boxes = new Map<string, Box>();
  for (const node of nodes) {
    const { position } = node;
    const size = sizeOf(node);
    const { x, y } = position
      ? { x: position.x + size.width / 2, y: position.y + size.height / 2 }
      : graph.node(keyOf(node.id));
    boxes.set(node.id, { node, x, y, ...size });
  }
  const [left, breadth] = spanOf([...boxes.values()].map((box) => box.x));
  const arrows = links.map((link, index) => {
    const laid: Point[] | undefined = graph.edge(keyOf(link.from), keyOf(link.to), `${index}`)?.points;
    const [from, to] = [boxes.get(link.from), boxes.get(link.to)] as [Box, Box];
    return { ...link, points: laid ?? route(from, to, from.x > left + breadth / 2 + 1 ? 1 : -1, link.rejects) };
  });

  const corners = [...boxes.values()].flatMap(({ x, y, width, height }) =>
    [-0.5, 0.5].map((side) => ({ x: x + side * width, y: y + side * height })),
  );
  const all = [...corners, ...arrows.flatMap(({ points }) => points)];
  const [x, width] = spanOf(all.map((point) => point.x));
  const [y, height] = spanOf(all.map((point) => point.y));
  return { boxes: [...boxes.values()], arrows, frame: { x, y, width, height } };
}

function spanOf(values: number[]): [start: number, length: number] {
  const start = Math.min(...values) - MARGIN;
  return [start, Math.max(...values) + MARGIN - start];
}

/** A straight line, or for a way back a detour: on the `outside` of a column (1 is right), or under a row. */
function route(from: Box, to: Box, outside: 1 | -1, back = false): Point[] {
  if (!back && from !== to) return [edgeOf(from, to), edgeOf(to, from)];
  const [across, size, side] =
    Math.abs(to.x - from.x) > Math.abs(to.y - from.y) * 2
      ? (['y', 'height', 1] as const)
      : (['x', 'width', outside] as const);
  const rim = (box: Box, shift: number): Point => ({
    x: box.x + shift,
    y: box.y + shift,
    [across]: box[across] + (side * box[size]) / 2,
  });
  const [start, end] = [rim(from, 8), rim(to, -8)];
  const lane = side * (Math.max(side * start[across], side * end[across]) + 22);
  return [start, { ...start, [across]: lane }, { ...end, [across]: lane }, end];
}

/** Where the line from a box's centre to a point leaves the box. */
function edgeOf({ x, y, width, height }: Box, towards: Point): Point {
  const [dx, dy] = [towards.x - x, towards.y - y];
  const share = Math.min(width / 2 / Math.abs(dx), height / 2 / Math.abs(dy), 1);
  return { x: x + dx * share, y: y + dy * share };
}

/** An SVG path through the points, with its corners rounded. */
export function pathThrough(points: Point[]): string {
  const near = (corner: Point, other: Point): string => {
    const share = Math.min(14 / Math.hypot(other.x - corner.x, other.y - corner.y), 0.5);
    return `${corner.x + (other.x - corner.x) * share},${corner.y + (other.y - corner.y) * share}`;
  };
  const steps = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    const at = `${point.x},${point.y}`;
    return before && after ? `L${near(point, before)} Q${at} ${near(point, after)}` : `${before ? 'L' : 'M'}${at}`;
  });
  return steps.join(' ');
}
