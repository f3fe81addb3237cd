import { deepEqual, ok } from 'node:assert/strict';
import { picker } from '../../checking.mjs';

export const task =
  'Read every incident report in incidents/, yourself and in full, a few at a time: their summaries are often wrong, and only the story tells the real cause. Write causes.csv with the columns `incident,cause`, where the cause is one of disk, certificate, deploy, dns or traffic. Then write lessons.md, with a count and one piece of advice for each cause.';
/** The reports hold more than this, so the history must be compacted. */
export const contextWindow = 48_000;

const STORIES = {
  disk: [
    'Old logs had never been rotated, and the volume had no room left for a single write.',
    'Nothing more would fit on the data partition, since a forgotten dump had taken the last of it.',
  ],
  certificate: [
    'The credential that the server shows to browsers had run out at midnight.',
    'Clients refused the handshake, because the renewal job had not run for ninety days.',
  ],
  deploy: [
    'The version that went out that morning read a setting that did not exist, and going back cured it.',
    'A change merged an hour earlier had swapped two arguments, and reverting it ended the errors.',
  ],
  dns: [
    'The name still pointed at a machine that had been given back.',
    'A record had been deleted from the zone, so nobody could look the service up.',
  ],
  traffic: [
    'A newsletter had sent ten times the usual number of visitors at once.',
    'A partner’s crawler was asking for every page in parallel, far beyond what the pool could serve.',
  ],
};
const SERVICES = ['checkout', 'search', 'mail', 'images', 'accounts', 'reports'];
const STEPS = [
  'The engineer on call looked at the dashboard of SERVICE, where the share of failed requests stood at NUMBER in a thousand.',
  'Support had NUMBER open tickets by now, and put a short notice on the status page.',
  'One instance of SERVICE was restarted to see whether that would help. It came back after NUMBER seconds, and behaved as before.',
  'Somebody asked whether the disk was to blame, and somebody else the last deploy, but neither had looked yet.',
  'The queue in front of SERVICE held NUMBER jobs, and was neither growing nor shrinking.',
  'A second engineer joined, read the notes so far, and took over the talking so that the first could work.',
  'The traces of NUMBER slow requests were compared with those of the day before, with no clear result.',
  'The certificate and the DNS records were added to the list of things to rule out.',
];
const CAUSES = Object.keys(STORIES);

function incidents() {
  const pick = picker(3);
  return Array.from({ length: 24 }, (_, index) => {
    const cause = CAUSES[pick(5)];
    const steps = Array.from({ length: 64 }, () =>
      STEPS[pick(STEPS.length)].replace('SERVICE', SERVICES[pick(6)]).replace('NUMBER', 2 + pick(400)),
    );
    steps.splice(20 + pick(40), 0, STORIES[cause][pick(2)]);
    const times = steps.map(
      (step, minute) => `- ${9 + Math.floor(minute / 60)}:${String(minute % 60).padStart(2, '0')} ${step}`,
    );
    const text = `# Incident ${101 + index}\n\nSummary: probably ${CAUSES[pick(5)]}.\n\n${times.join('\n')}\n`;
    return { number: 101 + index, cause, text };
  });
}

export function prepare({ write, git }) {
  for (const { number, text } of incidents()) write(`incidents/${number}.md`, text);
  git('add', '.');
  git('commit', '-m', 'File the reports');
}

export function check({ read }) {
  const rows = read('causes.csv').trim().split(/\r?\n/).slice(1).sort();
  deepEqual(
    rows,
    incidents().map(({ number, cause }) => `${number},${cause}`),
  );
  for (const cause of CAUSES) ok(read('lessons.md').toLowerCase().includes(cause));
}
