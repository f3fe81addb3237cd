import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installWithPnpm } from '../../support/pnpm.ts';
import { sh } from '../checkpoints/support.ts';
import { startSandbox } from '../sandbox/support.ts';

test("no write to what pnpm has installed reaches the user's store, and their pnpm goes on working", async (context) => {
  const { run, workspace, muster } = await startSandbox(context, { files: { 'package.json': '{}' } });
  const { HOME } = muster.environment;
  for (const name of ['six', 'seven']) {
    installWithPnpm(context, workspace, HOME, name);
    expect(statSync(join(workspace, 'node_modules', name, 'index.js')).nlink).toBe(2);
    const output = await run(`echo '+ 1000' >> node_modules/${name}/index.js; node -p "require('${name}') > 1000"`);
    expect(output).toBe('true\n[Exit code 0.]');
    expect(sh(HOME, "grep -rlF '+ 1000' .local/share/pnpm/store || [ $? = 1 ]")).toBe('');
  }
});
