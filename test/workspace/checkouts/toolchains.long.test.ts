// An isolated member builds and tests its own code, with real package managers and no network.
import { beforeEach, expect, test } from 'vitest';
import { installWithPnpm } from '../../support/pnpm.ts';
import { needs } from '../../support/programs.ts';
import { edit, read, run, sh } from '../checkpoints/support.ts';
import { INIT, startIsolating } from './support.ts';

beforeEach((context) => void [needs(context, 'git'), needs(context, 'bwrap')]);

/** Makes an editable wheel as hatchling does, with a .pth file that holds the project's absolute path. */
const BACKEND = `import os, zipfile
def build_editable(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/app-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("app.pth", os.path.abspath("src"))
        wheel.writestr("app-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: app\\nVersion: 1\\n")
        wheel.writestr("app-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("app-1.dist-info/entry_points.txt", "[console_scripts]\\ncheck = app:check\\n")
        wheel.writestr("app-1.dist-info/RECORD", "")
    return "app-1-py3-none-any.whl"
`;

test("after `pip install -e .`, a check fails on the member's broken code, with or without a sandbox", async (context) => {
  needs(context, 'python3');
  const files = {
    'pyproject.toml': '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    'backend.py': BACKEND,
    'src/app.py': 'def check():\n    assert 1 + 1 == 2\n',
    '.gitignore': '.venv\n__pycache__\n',
  };
  const { isolate, workspace } = await startIsolating({ files });
  sh(workspace, `/usr/bin/python3 -m venv .venv; .venv/bin/pip install -q --no-index --no-cache-dir -e .; ${INIT}`);

  for (const permissions of ['workspace', 'unrestricted']) {
    const { team, remark } = await isolate(
      { permissions },
      [edit('src/app.py', '== 2', '== 30'), 'Done.', edit('src/app.py', '== 30', `== 2 # ${permissions}`)],
      { check: '.venv/bin/check' },
    );
    expect(team.all('result.returned')).toMatchObject([{ reason: expect.stringContaining('AssertionError') }]);
    expect(remark).toBe('Merged into the project: src/app.py.');
    expect(read(workspace, 'src/app.py')).toContain(`== 2 # ${permissions}`);
  }
});

test("pnpm tests, adds and reinstalls in a checkout, and the project's packages stay as they were", async (context) => {
  const scripts = { test: `mkdir -p node_modules/.cache && touch node_modules/.cache/a && node -p "require('six')"` };
  const { isolate, workspace, muster } = await startIsolating({
    files: { 'package.json': JSON.stringify({ scripts }) },
  });
  installWithPnpm(context, workspace, muster.environment.HOME);
  sh(workspace, INIT);

  const { outputs, remark, team } = await isolate({}, [
    run('echo "module.exports = 60" > node_modules/six/index.js; pnpm test'),
    run('pnpm install --offline && pnpm add --offline ./seven.tgz && node -p "require(\'seven\')"'),
  ]);
  expect(outputs[0]).toContain('60\n[Exit code 0.]');
  expect(outputs[1]).toContain('7\n[Exit code 0.]');
  expect(remark).toMatch(/: package\.json, pnpm-lock\.yaml\. .* install them in the project: node_modules\/seven\.$/);
  expect(sh(workspace, 'ls node_modules; cat node_modules/six/index.js')).toBe('six\nmodule.exports = 6');
  expect(team.all('approval.requested')).toEqual([]);
});
