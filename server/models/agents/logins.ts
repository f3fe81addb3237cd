// An agent's own commands can read its login. Its tokens count as secrets, so that they are redacted wherever they show.
import { readFileSync } from 'node:fs';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { inHome, type OutsideAgent } from './outside-agent.ts';

/** An agent may renew its tokens at any time. */
const REREAD_MS = 500;
const TOKEN_IN_JSON = /(?:token|key|secret|access|refresh)"\s*:\s*"([^"\\]{20,})"/gi;

/** A variable can hold a whole file of settings. */
function tokensOf({ spec: { login = [], renewal, env = {} } }: OutsideAgent): string[] {
  const files = renewal ? [...login, renewal.login] : login;
  const texts = files.map((file) => unlessFails(() => readFileSync(inHome(file), 'utf8')) ?? '');
  return [...[...texts, ...Object.values(env)].join('\n').matchAll(TOKEN_IN_JSON)].map(([, token = '']) => token);
}

export function createLogins() {
  const agents = new Map<string, OutsideAgent>();
  const tokens = new Set<string>();
  let readAt = 0;
  return {
    add(agent: OutsideAgent): void {
      agents.set(agent.name, agent);
      readAt = 0;
    },
    /** All that the added agents have had. */
    tokens(): string[] {
      if (Date.now() - readAt > REREAD_MS) {
        for (const token of [...agents.values()].flatMap(tokensOf)) tokens.add(token);
        readAt = Date.now();
      }
      return [...tokens];
    },
  };
}
