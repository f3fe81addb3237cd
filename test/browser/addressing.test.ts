import { expect, test } from 'vitest';
import { assign, call, gate, hang, thenNotes } from '../support/model.ts';
import { roleFile, startMuster } from '../support/muster.ts';
import { startBrowser } from './browser.ts';
import { openTeam } from './open-team.ts';

const ask = (question) => call('ask', { to: 'user', question });
const TWO_QUESTIONS = { leader: thenNotes([ask('Delete the database?'), ask('Add a README?')]) };

/** What the user has said since `Go`, each with the question that it answered, if any. */
const said = (team) =>
  team
    .all('message.queued', { from: 'user' })
    .slice(1)
    .map(({ to, text, replyTo }) => [to, text, replyTo && team.all('message.queued', { message: replyTo })[0].text]);

const choices = (tab) => tab.page.getByRole('group', { name: 'Before this is sent' });
const pick = (tab, name) => choices(tab).getByRole('button', { name, exact: true }).click();

async function enter(tab, text) {
  await tab.composer.fill(text);
  await tab.composer.press('Enter');
}

test('each card answers its own question', async (context) => {
  const { tab, team } = await openTeam(context, { script: TWO_QUESTIONS });
  const field = tab.region('Leader has a question for you').filter({ hasText: 'README' }).getByLabel('Your answer');
  await field.fill('Yes');
  await field.press('Enter');
  await expect.poll(() => said(team)).toEqual([['leader', 'Yes', 'Add a README?']]);
  await tab.feed.getByRole('blockquote').getByText('Add a README?').waitFor();
  expect(await tab.composer.inputValue()).toBe('');
});

test('the composer asks which of several questions is meant, and shows the one that it will answer', async (context) => {
  const { tab, team } = await openTeam(context, { script: TWO_QUESTIONS });
  await tab.sees('2 requests wait for you');
  await enter(tab, 'Yes');
  await choices(tab).waitFor();
  await tab.isAccessible();
  expect([await tab.composer.inputValue(), said(team)]).toEqual(['Yes', []]);
  await pick(tab, 'Add a README?');

  await tab.sees('Answers Leader: Delete the database?');
  await tab.say('Later, tidy up.', 'Alt+Enter');
  await tab.say('@all Be brief.');
  await tab.click('Not an answer');
  await tab.say('Which database?');
  await tab.sees('Answers Leader: Delete the database?');
  await tab.say('No');
  await expect
    .poll(() => said(team))
    .toEqual([
      ['leader', 'Yes', 'Add a README?'],
      ['leader', 'Later, tidy up.', undefined],
      ['leader', 'Be brief.', undefined],
      ['leader', 'Which database?', undefined],
      ['leader', 'No', 'Delete the database?'],
    ]);
});

test('a mention reaches whom it names, or the writer is asked', async (context) => {
  const research = call('assign', { to: 'scout', task: 'Look.' });
  const { tab, team } = await openTeam(context, {
    roles: { 'scout.md': roleFile('Scout') },
    script: { leader: thenNotes([research, assign('Paint.'), assign('Sand.')]), '*': () => hang('Busy') },
  });
  await tab.agent('Worker_2').waitFor();
  await tab.say('@Scout? Look north.');
  await expect.poll(() => said(team)).toEqual([['Scout_1', 'Look north.', undefined]]);
  await tab.composer.pressSequentially('@Everyone Hi');
  expect(await tab.field('Recipient').inputValue()).toBe('all');
  await tab.field('Recipient').selectOption('leader');

  await enter(tab, ' @worker, use teal.');
  await pick(tab, 'Worker_2');
  await team.stop({ agent: 'Worker_1', dismiss: true });
  await enter(tab, '@Worker_1 Come back.');
  await choices(tab).getByText('Worker_1 was dismissed.').waitFor();
  await enter(tab, '@Scout_1 @Worker_2 Meet up.');
  await choices(tab).getByText('more than one agent').waitFor();
  await enter(tab, '@types/node is missing');
  await pick(tab, 'Leader, as written');
  await expect
    .poll(() => said(team).slice(1))
    .toEqual([
      ['Worker_2', 'use teal.', undefined],
      ['leader', '@types/node is missing', undefined],
    ]);
});

test('a first message that mentions someone who is not there yet waits for the writer', async (context) => {
  const { open } = await startBrowser(context);
  const muster = await startMuster({ script: { leader: ['Noted.'] } });
  const tab = await open(muster.link);
  await enter(tab, '@Researcher find the cause');
  await choices(tab).getByText('Nobody is called “Researcher” yet').waitFor();
  await tab.choose('Permission mode', 'Read only');
  await pick(tab, 'Leader, as written');
  await tab.reads('Noted.');
  const { state } = await muster.watch(tab.page.url().split('/').at(-1));
  expect(state.permissions).toBe('readonly');
});

test('a queued message cannot go while it is edited, and its new words outlast a reload', async (context) => {
  const turn = gate();
  const { muster, tab, team } = await openTeam(context, {
    script: { leader: [{ text: 'Working.', until: turn }, 'Done.'] },
  });
  await tab.reads('Working.');
  await tab.say('Then drop the table.', 'Alt+Enter');
  await tab.click('Edit queued message');
  await tab.page.keyboard.press('ControlOrMeta+a');
  await tab.page.keyboard.type('Then keep the table.');
  turn.open();
  await team.reaches('idle');
  expect(muster.model.requests).toHaveLength(1);

  await tab.page.reload();
  await tab.sees('Enter queues it again');
  await tab.composer.press('Enter');
  await tab.reads('Done.');
  await team.event('message.queued', { text: 'Then keep the table.', urgency: 'after' });
  expect(muster.model.requests[1].text).not.toContain('drop the table');
});

test('a paused team stays paused when an edited message goes back into the queue', async (context) => {
  const { tab, team } = await openTeam(context, { script: { leader: [hang('Thinking'), 'Going on.', 'Done.'] } });
  await tab.reads('Thinking');
  await tab.say('Use red.', 'Alt+Enter');
  await tab.button('Edit queued message').waitFor();
  await team.request('stop');
  await tab.click('Edit queued message');
  await team.event('message.withdrawn');
  await tab.click('Cancel');
  await tab.click('Edit queued message');
  await tab.composer.fill('Use blue.');
  await tab.composer.press('Enter');
  await team.event('message.queued', { text: 'Use blue.' });
  expect([team.state.state, team.all('conversation.resumed')]).toEqual(['paused', []]);

  await team.resume();
  await team.event('round.finished', { text: 'Done.' });
});

test('editing a message queued for everyone takes back every copy, and leaves another draft alone', async (context) => {
  const { tab, team } = await openTeam(context, {
    script: { leader: [assign('Paint.'), hang('Thinking')], Worker_1: [hang('Painting')] },
  });
  await tab.reads('Thinking');
  await tab.reads('Painting');
  await tab.say('@all Use red.', 'Alt+Enter');
  await tab.composer.fill('Something else');
  await tab.click('Edit queued message');
  await tab.sees('Send or clear what is there first');
  await tab.composer.fill('');
  await tab.composer.press('ArrowUp');
  await expect.poll(() => team.all('message.withdrawn').length).toBe(2);
  expect([await tab.composer.inputValue(), await tab.field('Recipient').inputValue()]).toEqual(['Use red.', 'all']);
});

test('a comment beside an approval outlasts a reload, is not sent by Enter, and goes with Allow', async (context) => {
  const { muster, tab, team } = await openTeam(context, {
    create: { role: 'generalist', permissions: 'ask' },
    script: { leader: thenNotes(call('write_file', { path: 'notes.txt', content: 'Plums' })) },
  });
  await tab.field('Comment').fill('And add pears next.');
  await tab.field('Comment').press('Enter');
  await tab.page.reload();
  await tab.click('Allow');
  await team.event('tool.finished', { outcome: 'ok' });
  await expect.poll(() => muster.model.requests.at(-1).text).toContain('And add pears next.');
  expect(await tab.composer.inputValue()).toBe('');
});

test('a message that was begun before a question, or that mentions someone, answers only if the writer says so', async (context) => {
  const turn = gate();
  const { tab, team } = await openTeam(context, {
    script: { leader: thenNotes({ ...ask('Delete the database?'), until: turn }) },
  });
  await tab.composer.fill('Yes, and');
  turn.open();
  await tab.button('Skip').waitFor();
  await tab.page.reload();
  await enter(tab, 'Yes, and use teal.');
  await pick(tab, 'No: send it as a message');
  await expect.poll(() => tab.composer.inputValue()).toBe('');

  await enter(tab, '@Reseacher look at the logs');
  await pick(tab, 'Leader, as written');
  await pick(tab, 'No: send it as a message');
  await expect.poll(() => tab.composer.inputValue()).toBe('');
  await enter(tab, 'Ask @Worker_1 first');
  await pick(tab, 'It answers: Delete the database?');
  await expect
    .poll(() => said(team))
    .toEqual([
      ['leader', 'Yes, and use teal.', undefined],
      ['leader', '@Reseacher look at the logs', undefined],
      ['leader', 'Ask @Worker_1 first', 'Delete the database?'],
    ]);
});

test('“Not an answer” is shown, can be undone and ends with the text, and a closed card leaves its words', async (context) => {
  const { tab, team } = await openTeam(context, { script: { leader: thenNotes(ask('Which colour?')) } });
  await tab.field('Your answer').fill('Teal, I think');
  await tab.composer.fill('Hm');
  await tab.click('Not an answer');
  await tab.click('Make it the answer');
  await tab.click('Not an answer');
  await tab.sees('The question stays open');
  await tab.composer.fill('');
  await tab.sees('Answers Leader: Which colour?');

  await tab.composer.fill('Red');
  await tab.click('Skip');
  await expect.poll(() => tab.composer.inputValue()).toBe('Red\n\nTeal, I think');
  expect(said(team)).toEqual([]);
});

test('an answer whose question closes meanwhile waits for the writer', async (context) => {
  const { tab, team } = await openTeam(context, { script: { leader: thenNotes(ask('Which colour?')) } });
  await tab.sees('Answers Leader: Which colour?');
  await tab.composer.fill('Red');
  await tab.click('Skip');
  await tab.button('Skip').waitFor({ state: 'detached' });
  await tab.composer.press('Enter');
  await pick(tab, 'Send it as a message');
  await expect.poll(() => said(team)).toEqual([['leader', 'Red', undefined]]);
});

test('an edited message keeps its place in the queue, and Escape or Cancel puts the original back', async (context) => {
  const turn = gate();
  const { muster, tab, team } = await openTeam(context, {
    script: { leader: thenNotes({ text: 'Working.', until: turn }) },
  });
  const lines = tab.field('Queued messages').getByRole('listitem');
  const queue = async () => (await lines.allTextContents()).join('|').replaceAll('Leader', '');
  async function editFirst() {
    await expect.poll(queue).toBe('Back up the table.|Drop the table.');
    await tab.button('Edit queued message').first().click();
    await expect.poll(queue).toBe('Drop the table.Follows your edit');
    await tab.composer.fill('Back up both tables.');
  }
  await tab.reads('Working.');
  await tab.say('Never mind.', 'Alt+Enter');
  await tab.click('Edit queued message');
  await tab.composer.fill('');
  await tab.button('Cancel').waitFor({ state: 'detached' });

  await tab.say('Back up the table.', 'Alt+Enter');
  await tab.say('Drop the table.', 'Alt+Enter');
  await editFirst();
  await tab.composer.press('Escape');
  await editFirst();
  await tab.click('Cancel');
  await editFirst();
  expect(team.all('conversation.state', { state: 'paused' })).toEqual([]);

  turn.open();
  await team.reaches('idle');
  expect(muster.model.requests).toHaveLength(1);
  await tab.page.reload();
  await tab.composer.press('Enter');
  await expect.poll(() => muster.model.requests.at(-1).text).toMatch(/Back up both tables.*Drop the table/s);
  expect(muster.model.requests.at(-1).text).not.toMatch(/Back up the table|Never mind/);
});
