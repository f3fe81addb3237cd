// Medians of the samples, and Muster's divided by each peer's.
const AT_START = { readyMs: 'Start to ready, ms', idleMB: 'Idle memory, MB' };
const AT_WORK = {
  cpuMs: 'CPU, ms',
  wallMs: 'Wall, ms',
  peakMB: 'Peak memory, MB',
  p50Ms: 'Token delay p50, ms',
  p99Ms: 'Token delay p99, ms',
};

function median(values) {
  const sorted = values.filter((value) => value !== undefined).sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const figure = (value, digits) => (Number.isNaN(value) ? '' : value.toFixed(digits));

export function table(samples) {
  const all = (field) => [...new Set(samples.map((sample) => sample[field]))];
  const contenders = all('contender');
  const peers = contenders.filter((name) => name !== 'muster');

  const rowsOf = (label, some, measures) =>
    Object.entries(measures).flatMap(([key, title]) => {
      const of = (name) => median(some.filter(({ contender }) => contender === name).map((sample) => sample[key]));
      const figures = contenders.map(of).map((value) => figure(value, value < 100 ? 1 : 0));
      return figures.some(Boolean)
        ? [[label, title, ...figures, ...peers.map((peer) => figure(of('muster') / of(peer), 3))]]
        : [];
    });
  const head = ['Workload', 'Measure', ...contenders, ...peers.map((peer) => `muster / ${peer}`)];
  const body = [
    ...rowsOf('', samples, AT_START),
    ...all('workload').flatMap((label) =>
      rowsOf(
        label,
        samples.filter(({ workload }) => workload === label),
        AT_WORK,
      ),
    ),
  ];
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((cells) => cells[column].length)));
  return [head, widths.map((width) => '-'.repeat(width)), ...body]
    .map((cells) => `| ${cells.map((text, column) => text.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}
