// Draws a Chart.js configuration as a PNG file, with defaults that suit a page or a slide.
import { inspect } from 'node:util';
import { createCanvas } from '@napi-rs/canvas';
import { Chart, type ChartConfiguration, type ChartDataset, type Plugin, registerables } from 'chart.js';
import { merge } from 'chart.js/helpers';
import { familiesFor } from './fonts.ts';
import { save } from './output.ts';

/** In CSS pixels, of which the file has two for each. At the width of a page, text is about 10 points. */
const SIZE = { width: 720, height: 405, font: 14, row: 24 };
const [INK, MUTED, GRID] = ['#1E293B', '#475569', '#E2E8F0'];
/** Neighbours differ in lightness too, for print and for those who confuse hues. */
const COLORS = [
  '#2B5C9E',
  '#E8912D',
  '#2A9D8F',
  '#B5374A',
  '#A794D6',
  '#6B4F3A',
  '#7CC4EA',
  '#8A9A2B',
  '#E58FB5',
  '#64748B',
];

Chart.register(...registerables);
Chart.defaults.set({ color: MUTED, font: { size: SIZE.font }, elements: { line: { borderWidth: 2.5 } } });
Chart.defaults.set('scale', { grid: { color: GRID } });
Chart.defaults.set('scales.category', { grid: { display: false } });
Chart.defaults.set('scales.linear', { border: { display: false }, ticks: { maxTicksLimit: 8 } });

const isRound = (type: string): boolean => ['pie', 'doughnut', 'polarArea'].includes(type);
const colorAt = (index: number): string | undefined => COLORS[index % COLORS.length];

const whiteBackground: Plugin = {
  id: 'background',
  beforeDraw({ ctx, width, height }) {
    ctx.save();
    ctx.fillStyle = 'white';
    ctx.fillRect(0, 0, width, height);
    ctx.restore();
  },
};

/** Chart.js would leave a gap for a wrong value, and say nothing. */
function check({ type, data }: ChartConfiguration): void {
  if (!type || !data?.datasets?.length)
    throw new Error(
      "Give a path and a Chart.js configuration: { type: 'bar', data: { labels, datasets: [{ label, data }] } }.",
    );
  for (const { label = 'A dataset', data: points } of data.datasets) {
    if (!Array.isArray(points) || points.length === 0) throw new Error(`${label} needs a list of values as its data.`);
    const wrong = points.findIndex(
      (point) =>
        point !== null && !Number.isFinite(typeof point === 'object' ? ('y' in point ? point.y : point[0]) : point),
    );
    if (wrong >= 0)
      throw new Error(`${label} has ${inspect(points[wrong])} at index ${wrong}. Give a number, or null for a gap.`);
    if (points.some((point) => typeof point === 'number') && points.length !== data.labels?.length)
      throw new Error(`${label} has ${points.length} values, and there are ${data.labels?.length ?? 0} labels.`);
  }
}

function colored(dataset: ChartDataset, index: number, type: string): ChartDataset {
  if (isRound(type))
    return { backgroundColor: dataset.data.map((_, slice) => colorAt(slice)), ...dataset } as ChartDataset;
  const color = dataset.borderColor ?? dataset.backgroundColor ?? colorAt(index);
  // An area must not hide the lines behind it.
  const isArea = type === 'radar' || ('fill' in dataset && dataset.fill);
  const backgroundColor = isArea ? `${colorAt(index)}44` : color;
  const pointRadius = type === 'line' && dataset.data.length > 40 ? { pointRadius: 0 } : {};
  // Chart.js draws the lowest order last, and a line belongs in front of bars.
  return {
    borderColor: color,
    backgroundColor,
    order: dataset.type === 'line' ? -1 : 0,
    ...pointRadius,
    ...dataset,
  } as ChartDataset;
}

/** Chart.js cuts off a title that is wider than the chart. */
const wrapped = (text: string): string[] => text.match(/\S.{0,63}(?=\s|$)|\S{1,36}/g) ?? [];

export function drawChart(path: string, chart: ChartConfiguration): void {
  check(chart);
  const { type, data, options = {}, plugins = [] } = chart;
  const { title, subtitle } = options.plugins ?? {};
  const isSideways = options.indexAxis === 'y';
  const labels = data.labels?.length ?? 0;
  const defaults = {
    locale: 'en',
    devicePixelRatio: 2,
    layout: { padding: 14 },
    // A bar without its label says nothing.
    scales:
      type === 'bar' && (isSideways || labels <= 30)
        ? { [isSideways ? 'y' : 'x']: { ticks: { autoSkip: false } } }
        : {},
    plugins: {
      title: {
        display: Boolean(title?.text),
        align: 'start',
        color: INK,
        font: { size: 19 },
        padding: { bottom: subtitle?.text ? 4 : 18 },
      },
      subtitle: { display: Boolean(subtitle?.text), align: 'start', padding: { bottom: 18 } },
      legend: {
        display: isRound(type) || data.datasets.length > 1,
        position: isRound(type) ? 'right' : 'bottom',
        labels: { boxWidth: 12, boxHeight: 12, padding: 14 },
      },
    },
  };
  const axisTitles = Object.entries(options.scales ?? {}).map(([id, scale]) => ({
    scales: { [id]: { title: { display: Boolean(scale && 'title' in scale && scale.title?.text) } } },
  }));
  const titleLines = typeof title?.text === 'string' ? { plugins: { title: { text: wrapped(title.text) } } } : {};

  // A function's source is included, since one that formats ticks may add a currency's sign.
  Chart.defaults.font.family = familiesFor(
    JSON.stringify(chart, (_, value) => (typeof value === 'function' ? String(value) : value)),
  );
  const canvas = createCanvas(SIZE.width, Math.max(SIZE.height, isSideways ? (labels + 5) * SIZE.row : 0));
  const drawn = new Chart(
    canvas as never,
    {
      type,
      data: { ...data, datasets: data.datasets.map((dataset, index) => colored(dataset, index, type)) },
      options: merge({}, [defaults, ...axisTitles, options, titleLines, { responsive: false, animation: false }]),
      plugins: [whiteBackground, ...plugins],
    } as ChartConfiguration,
  );
  save(path, '.png', canvas.encodeSync('png'));
  drawn.destroy();
}
