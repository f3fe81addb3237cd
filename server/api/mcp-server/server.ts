// A team as an MCP server. Import it dynamically: the library is large.
import type { Writable } from 'node:stream';
import { McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { version } from '../../../package.json';
import { describeRefused } from '../../../shared/client/attendant.ts';
import type { Client } from '../../../shared/client/client.ts';
import { RunError, type RunOptions } from '../../../shared/client/run.ts';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import { log } from '../../platform/log.ts';
import { attendByElicitation } from './elicitation.ts';
import { reportProgress } from './progress.ts';
import { Report, reportOf, resultOf } from './report.ts';

interface Offer {
  visit<Result>(work: (client: Client) => Promise<Result>): Promise<Result>;
  /** The command line sets these, so that no calling model can widen them. */
  terms: Pick<RunOptions, 'role' | 'model' | 'workspace' | 'permissions'>;
  output: Writable;
  stopped: Promise<unknown>;
}

const words = z.string().regex(/\S/, 'is empty');
const conversation = z.string().describe('The id that run_task gave.');
const wait = z
  .boolean()
  .default(true)
  .describe('False returns at once while the team works on. Use it for long work, then call check_task.');

/** Resolves when the client has left or `stopped` has resolved. All work that it handed over is then being stopped. */
export async function offerTeam({ visit, terms, output, stopped }: Offer): Promise<void> {
  const server = new McpServer({ name: 'muster', version });
  const leaving = new AbortController();
  /** What each conversation's latest work was refused, because this client cannot ask its user. */
  const refusals = new Map<string, string>();

  function work(text: string, fields: RunOptions, waits: boolean, context: ServerContext): Promise<Report> {
    const progress = waits ? reportProgress(context) : undefined;
    const signal = waits ? AbortSignal.any([leaving.signal, context.mcpReq.signal]) : leaving.signal;
    if (fields.conversation) refusals.delete(fields.conversation);
    return new Promise((resolve, reject) => {
      let accepted = false;
      function onFrame(frame: FeedFrame): void {
        if (frame.type !== 'event') return;
        progress?.onEvent(frame.event);
        accepted ||= frame.event.type === 'message.queued';
        if (accepted && !waits) resolve({ conversation: frame.conversation, state: 'working' });
      }
      visit((client) => client.run(text, { ...fields, ...attendByElicitation(server), signal, onFrame }))
        .then(({ conversation, answer, refused }) => {
          if (refused.length > 0) refusals.set(conversation, describeRefused(refused));
          resolve({ conversation, state: 'idle', answer, reason: refusals.get(conversation) });
        })
        .catch((error: unknown) => {
          if (accepted && !waits) log.error(error);
          if (!(error instanceof RunError)) return reject(error);
          resolve({ conversation: error.conversation, state: 'failed', reason: error.message, answer: error.answer });
        })
        .finally(progress?.end);
    });
  }

  async function look(client: Client, id: string): Promise<Report> {
    const report = reportOf(id, await client.read(id));
    return { ...report, reason: report.reason ?? refusals.get(id) };
  }

  server.registerTool(
    'run_task',
    {
      title: 'Hand a task to the team',
      description:
        `Hands a task to a team of agents that works in ${terms.workspace}, and returns its final answer. ` +
        'The team can read and edit files, run commands and use the web. It does not see your conversation, ' +
        'so give the goal, what you know and what counts as done. It may take minutes.',
      inputSchema: z.object({
        task: words.describe('The whole task.'),
        workflow: z.string().optional().describe('The name of a workflow to follow, if the user named one.'),
        wait,
      }),
      outputSchema: Report,
    },
    async ({ task, workflow, wait }, context) =>
      resultOf(await work(task, { ...terms, workflow: workflow || undefined }, wait, context)),
  );
  server.registerTool(
    'follow_up',
    {
      title: 'Follow up on a task',
      description:
        'Sends a message to the team of an earlier task, which remembers all of it, and returns the next answer. ' +
        'It redirects a team at work, and continues one that is paused.',
      inputSchema: z.object({ conversation, message: words, wait }),
      outputSchema: Report,
    },
    async ({ conversation, message, wait }, context) => resultOf(await work(message, { conversation }, wait, context)),
  );
  server.registerTool(
    'check_task',
    {
      title: 'Look at a task',
      description: 'Says at once where a task and each of its agents stand, with the answer if the team is idle.',
      inputSchema: z.object({ conversation }),
      outputSchema: Report,
      annotations: { readOnlyHint: true },
    },
    async ({ conversation }) => resultOf(await visit((client) => look(client, conversation))),
  );
  server.registerTool(
    'stop_task',
    {
      title: 'Stop a task',
      description: 'Stops every agent of a task. What they have done stays, and follow_up continues it.',
      inputSchema: z.object({ conversation }),
      outputSchema: Report,
      annotations: { destructiveHint: false, idempotentHint: true },
    },
    async ({ conversation }) =>
      resultOf(
        await visit((client) => client.request('stop', { conversation }).then(() => look(client, conversation))),
      ),
  );

  const left = new Promise<void>((resolve) => {
    server.server.onclose = resolve;
  });
  await server.connect(new StdioServerTransport(process.stdin, output));
  await Promise.race([left, stopped]);
  leaving.abort();
  await server.close();
}
