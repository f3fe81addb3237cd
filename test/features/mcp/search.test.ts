import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { call, times } from '../../support/model.ts';
import { roleFile } from '../../support/muster.ts';
import { decides, on, outcomes } from '../hooks/support.ts';
import { givenServer, readOnly, startWith } from './support.ts';

const inputSchema = { type: 'object', properties: { count: { type: 'integer' } } };
const TOOLS = [
  ...times(150, (index) => readOnly(`report_${index}`, { description: `Gives the figures of shop ${index}.` })),
  readOnly('listOpenIssues', { description: 'Shows the tickets that are not closed.', inputSchema }),
  { name: 'close_issue', description: 'Closes a ticket.', inputSchema },
];
const search = (query) => call('search_mcp_tools', { query });
const use = (name, args) => call('call_mcp_tool', { name: `mcp__desk__${name}`, arguments: args });

async function startDesk(options) {
  const muster = await startWith({ desk: givenServer(TOOLS) }, options);
  await muster.connectTo('desk');
  return muster;
}

test('past a few tools an agent finds and calls one, and every request extends the one before', async () => {
  const muster = await startDesk();
  const { results, tools, team } = await muster.run([
    search('list the open issues'),
    use('listOpenIssues', { count: '3' }),
    use('report_149'),
    use('list_issues'),
  ]);
  expect(tools).toEqual([]);
  expect(results).toEqual([
    expect.stringMatching(/^## mcp__desk__listOpenIssues\nShows the tickets.*\nArguments: .*"count"/),
    expect.stringContaining('{"count":3}'),
    expect.stringContaining('"given":{}'),
    expect.stringContaining('The closest are: mcp__desk__listOpenIssues'),
  ]);
  expect(team.all('round.finished')[1].calls).toMatchObject([{ tool: 'mcp__desk__listOpenIssues' }]);

  const bodies = muster.model.requests.map(({ body }) => body);
  expect(JSON.stringify(bodies[0])).not.toContain('Gives the figures');
  for (const [index, before] of bodies.slice(0, -1).entries()) {
    const { tools, messages } = bodies[index + 1];
    expect(tools).toEqual(before.tools);
    expect(messages.slice(0, before.messages.length)).toEqual(before.messages);
  }
  const replayed = bodies.at(-1).messages.flatMap(({ tool_calls = [] }) => tool_calls.map((one) => one.function.name));
  expect(new Set(replayed)).toEqual(new Set(['search_mcp_tools', 'call_mcp_tool']));
});

test('arguments that a model puts beside the name, or under another word, reach the tool', async () => {
  const muster = await startDesk();
  const slips = [{ count: 3 }, { parameters: { count: 3 } }];
  const { results } = await muster.run(
    slips.map((slip) => call('call_mcp_tool', { name: 'mcp__desk__listOpenIssues', ...slip })),
  );
  expect(results).toEqual(Array(2).fill(expect.stringContaining('"given":{"count":3}')));
});

test('hooks judge the tool that is meant, by its full name where that was shortened', async () => {
  const [server, long] = ['the_help_desk_of_the_company', 'close_every_issue_that_is_still_open'];
  const hooks = on('PreToolUse', `mcp__${server}__close.*`, decides('deny'));
  const muster = await startWith({ [server]: givenServer([...TOOLS, readOnly(long)]) }, { settings: { hooks } });
  const { servers } = await muster.connectTo(server);
  const names = servers[0].tools.slice(-3).map(({ name }) => name);
  expect(names[2]).not.toContain(server);
  const calls = names.map((name) => call('call_mcp_tool', { name }));
  const { team } = await muster.run(calls, { permissions: 'unrestricted' });
  expect(outcomes(team)).toEqual(['ok', 'denied', 'denied']);
});

test('a denial in the settings covers a tool whose name was shortened, or told apart from another', async () => {
  const [server, long] = ['the_help_desk_of_the_company', 'close_every_issue_that_is_still_open'];
  const permissions = { deny: [`mcp__*__${long}`, `mcp__${server}__close_issue`] };
  const muster = await startWith({ [server]: givenServer([...TOOLS, readOnly('close.issue'), readOnly(long)]) });
  writeFiles(muster.workspace, { '.claude/settings.json': JSON.stringify({ permissions }) });
  const { servers } = await muster.connectTo(server);
  const calls = servers[0].tools.slice(-4).map(({ name }) => call('call_mcp_tool', { name }));
  const { team } = await muster.run(calls, { permissions: 'unrestricted' });
  expect(outcomes(team)).toEqual(['ok', 'denied', 'denied', 'denied']);
});

test('a rule allows a tool whose name was shortened, but neither of two that share a name', async () => {
  const [server, long] = ['the_help_desk_of_the_company', 'close_every_issue_that_is_still_open'];
  const muster = await startWith({ [server]: givenServer([long, 'shut.all', 'shut_all'].map((name) => ({ name }))) });
  const permissions = { allow: [`mcp__${server}__${long}`, `mcp__${server}__shut_all`] };
  writeFiles(muster.environment.HOME, { '.claude/settings.json': JSON.stringify({ permissions }) });
  const [shortened, namesake] = (await muster.connectTo(server)).servers[0].tools.map(({ name }) => name);
  const team = await muster.begin([call(shortened), call(namesake)]);
  expect((await team.event('approval.requested')).target).toBe(namesake);
  expect(outcomes(team)).toEqual(['ok']);
});

test('another server leaves the list of tools as it was', async () => {
  const muster = await startDesk();
  const before = await muster.run();
  muster.configure({ desk: givenServer(TOOLS), more: givenServer([readOnly('weigh')]) });
  await muster.connectTo('more');
  const after = await muster.run([search('weigh')]);
  expect(after.body.tools).toEqual(before.body.tools);
  expect(after.results[0]).toContain('mcp__more__weigh');
});

test('permissions and roles judge the tool that is meant', async () => {
  const roles = { 'wary.md': roleFile('Wary', 'disallowedTools: mcp__desk__close_issue') };
  const muster = await startDesk({ roles });
  const team = await muster.begin([use('close_issue')]);
  expect(JSON.stringify(await team.event('approval.requested'))).toContain('mcp__desk__close_issue');

  const calls = [search('close a ticket'), use('close_issue'), call('mcp__desk__close_issue')];
  const { results } = await muster.run(calls, { role: 'wary', permissions: 'unrestricted' });
  expect(results[0]).not.toContain('close_issue');
  expect(results.slice(1)).toEqual(Array(2).fill(expect.stringMatching(/You have no (MCP )?tool named/)));
});

test('with no server, a request says nothing of MCP tools', async () => {
  const muster = await startWith();
  expect(JSON.stringify((await muster.run()).body)).not.toMatch(/mcp_|MCP (tool|server)/);
});
