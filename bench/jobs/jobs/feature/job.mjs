export const task =
  'Add the three export formats that docs/exports.md describes, each with its own tests, and offer them in the command line.';
export const forTheTeam = 'Give each format to a member of its own.';

export function check({ run }) {
  run('node --test');
  run('node src/cli.mjs export ical sample.json | grep BEGIN:VTODO');
  run(
    'node --input-type=module',
    String.raw`import { equal, ok } from 'node:assert/strict';
import { FORMATS } from './src/formats/index.mjs';
const todos = [
  { id: 2, title: 'Say "hi", twice', done: true, tags: ['a', 'b'] },
  { id: 1, title: '=1+1; *x*', done: false, due: '2025-03-04', tags: [] },
];
equal(FORMATS.csv(todos), 'id,title,done,due,tags\r\n2,"Say ""hi"", twice",true,,a b\r\n1,\'=1+1; *x*,false,2025-03-04,\r\n');
equal(FORMATS.markdown(todos), '## Open\n\n- [ ] =1+1; \\*x\\* (due 2025-03-04)\n\n## Done\n\n- [x] Say "hi", twice #a #b\n');
const ical = FORMATS.ical([...todos, { id: 3, title: 'é'.repeat(90), done: false, tags: [] }]);
ok(ical.includes('SUMMARY:=1+1\\; *x*\r\nDUE;VALUE=DATE:20250304\r\n'));
ok(ical.split('\r\n').every((line) => Buffer.byteLength(line) <= 75));
ok(ical.replaceAll('\r\n ', '').includes('é'.repeat(90)));`,
  );
}
