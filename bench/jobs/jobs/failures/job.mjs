import { equal } from 'node:assert/strict';

export const task = '`npm test` fails. Fix the causes, and leave the tests as they are.';

export function check({ run, git }) {
  run('node --test');
  equal(String(git('status', '--porcelain', 'test')), '');
  run(
    'node --input-type=module',
    `import { equal, ok } from 'node:assert/strict';
import { convert } from './src/convert.mjs';
equal(convert('2,500,000.5 g', 'g'), 2500000.5);
ok(Math.abs(convert('1 pt', 'fl oz') - 20) < 1e-6 && Math.abs(convert('16 oz', 'lb') - 1) < 1e-6);`,
  );
}
