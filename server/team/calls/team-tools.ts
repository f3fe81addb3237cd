import { z } from 'zod';
import { LEADER, USER } from '../../../shared/protocol/names.ts';
import { Thinking } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { findAgent, owedBy } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { findOrStartMember, givingWorkTo, requireModel, requireOwnMember, requireSkills } from '../loop/members.ts';
import { describeTeam, requireAgent, requireRecipient } from '../loop/roster.ts';
import { dismiss, stopAgent, unreadUserMail } from '../loop/stop.ts';
import { questionMeant } from '../mail/answers.ts';
import { post, reply } from '../mail/mail.ts';
import { changeCheck, commandIn, requireCommands } from '../process/checks.ts';
import { requireEarlierTasks } from '../process/tasks.ts';
import { define, type TeamTool, words } from './team-tool.ts';

const assign = define({
  name: 'assign',
  description: 'Give a task to a member. Unless you wait, it returns at once, and the result comes as mail.',
  parameters: z.strictObject({
    to: z.string().describe('A role id starts a new member; a member’s name gives it more work.'),
    task: words,
    files: z.array(z.string()).max(20).optional().describe('Paths that it gets to read with the task.'),
    wait: z.boolean().optional().describe('Block for the result. Several in one reply run side by side.'),
    isolated: z.boolean().optional().describe('Work in a copy of the workspace, merged back at the end.'),
    after: z
      .array(z.string())
      .optional()
      .describe('Your earlier tasks (T1, T2… in order). It starts when they finish, with their results.'),
    check: z.string().optional().describe('A command that must pass for the task to be done.'),
    skills: z.array(z.string()).optional(),
    model: z.string().optional().describe('Only if the user names one.'),
    thinking_mode: Thinking.optional(),
    timeout: z.number().positive().optional().describe('Seconds. Rarely needed.'),
    max_turns: z.number().int().positive().optional().describe('Rarely needed.'),
  }),
  blocks: ({ wait }) => wait === true,
  action: ({ to }, team) => givingWorkTo(team, to),
  run(args, { team, agent, call }) {
    const check = commandIn(args.check);
    const { wait, model, thinking_mode: thinking, timeout, max_turns: maxTurns } = args;
    requireModel(team.world.models(team.state), model);
    if (check) requireCommands(team, agent);
    const after = args.after?.length ? requireEarlierTasks(team.state, agent, args.after) : undefined;
    const skills = args.skills && requireSkills(team, agent, args.skills);
    const member = findOrStartMember(team, agent, args.to, args.isolated ?? false);
    if (model || thinking) team.record({ type: 'agent.switched', agent: member, model, thinking });
    const task = `T${team.state.counts.tasks + 1}`;
    const allowance = timeout || maxTurns ? { timeout, maxTurns } : undefined;
    post(team, {
      from: agent.name,
      to: member,
      kind: 'task',
      text: args.task,
      urgency: 'wake',
      task,
      files: args.files?.length ? args.files : undefined,
      allowance,
      skills,
      after,
      check,
      call: wait ? call : undefined,
      awaitedIn: wait ? agent.lastRound : undefined,
    });
    const [current] = owedBy(team.state, member, 'task').filter(
      (open) => open.read || !open.after || open.task === task,
    );
    return `Assigned ${task} to ${member}.${current?.task === task ? '' : ` It starts after ${current?.task}; to change that task, use tell.`}`;
  },
});

const stopMember = define({
  name: 'stop_member',
  description: 'Stop a member now, kill its commands and close its task. It keeps its context unless dismissed.',
  parameters: z.object({
    member: z.string(),
    dismiss: z.boolean().optional().describe('Also remove it from the team for good.'),
  }),
  run(args, { team, agent }) {
    const member = requireOwnMember(team.state, args.member, agent);
    const unread = unreadUserMail(member).map(
      ({ text }) => `\nIt had yet to read this from the user: ${JSON.stringify(text)}`,
    );
    stopAgent(team, member, `Stopped by ${agent.name}.`);
    if (args.dismiss) dismiss(team, member);
    return `${member.name} was ${args.dismiss ? 'dismissed' : 'stopped'}.${unread.join('')}`;
  },
});

const ask = define({
  name: 'ask',
  description: 'Ask a question and wait for the answer, which is this call’s result.',
  parameters: z.object({
    to: z.string().describe('An agent’s name, or "user" for a decision that only the user can make.'),
    question: words,
  }),
  blocks: () => true,
  run({ to, question }, { team, agent, call }) {
    post(team, {
      from: agent.name,
      to: requireRecipient(team.state, to, agent),
      kind: 'question',
      text: question,
      urgency: 'wake',
      call,
    });
    return '';
  },
});

const Answer = z.object({
  to: z.string().describe('Who asked.'),
  text: words,
  id: z.string().optional().describe('Of the question, if several.'),
});
const AssignersAnswer = Answer.extend({ wait: z.boolean().optional().describe('Then wait for mail.') });

const answer = define<z.infer<typeof AssignersAnswer>>({
  name: 'answer',
  description: 'Answer a question that you were asked, and carry on with your turn.',
  parameters: Answer,
  blocks: ({ wait }) => wait === true,
  run({ to, text, id, wait }, { team, agent, call }) {
    const asker = requireRecipient(team.state, to, agent);
    if (asker === USER) {
      post(team, { from: agent.name, to: USER, kind: 'answer', text, urgency: 'quiet' });
      return 'Sent to the user.';
    }
    const question = questionMeant(team.state, agent, asker, id);
    if (question.plan) throw new Refusal('invalid', `Nothing was sent. ${asker} asks about a plan, so use verdict.`);
    reply(team, question, 'answer', text, { call: wait ? call : undefined });
    return `Answered ${asker}.`;
  },
});
const answerAsAssigner: TeamTool = { ...answer, parameters: AssignersAnswer };

const Note = z.object({ to: z.string().describe('An agent’s name.'), text: words });

const AssignersNote = Note.extend({
  check: z.string().optional().describe('A new check for its task, or "none".'),
  task: z.string().optional().describe('Its id, if several.'),
});
const LeadersNote = AssignersNote.extend({
  urgent: z.boolean().optional().describe('Interrupt the member at once, to correct its course.'),
});

const tell = define<z.infer<typeof LeadersNote>>({
  name: 'tell',
  description: 'Send a note that needs no reply. It wakes nobody, and is read at the next step.',
  parameters: Note,
  run({ to, text, urgent, check = '', task }, { team, agent }) {
    const name = requireRecipient(team.state, to, agent);
    // Some models fill every optional argument with an empty text, so that must not drop a check.
    const remarks = check.trim() ? [changeCheck(team, agent, name, commandIn(check), task)] : undefined;
    post(team, { from: agent.name, to: name, kind: 'note', text, remarks, urgency: urgent ? 'now' : 'quiet' });
    const asleep = !urgent && findAgent(team.state, name)?.inTurn === false;
    const sent = asleep
      ? `Sent. ${name} is idle, and will read it only when something else wakes it.`
      : `Sent to ${name}.`;
    return [sent, ...(remarks ?? [])].join(' ');
  },
});
const tellAsAssigner: TeamTool = { ...tell, parameters: AssignersNote };
const tellAsLeader: TeamTool = { ...tell, parameters: LeadersNote };

const teamStatus = define({
  name: 'team_status',
  description: 'List the agents, their states and tasks. Not for polling: results arrive as mail.',
  parameters: z.object({ member: z.string().optional().describe('Show this member’s latest rounds instead.') }),
  run({ member: name }, { team }) {
    if (!name) return describeTeam(team.state);
    const member = requireAgent(team.state, name);
    // The leader's conversation with the user is not for members to read.
    const rounds = member.name === LEADER ? '' : team.historyOf(member).recentRounds(10);
    return `${describeTeam(team.state, [member])}\n\n${rounds}`.trim();
  },
});

/** The tools that follow from an agent's place in the team. Only the leader may interrupt. */
export function teamToolsOf(agent: Pick<Agent, 'name'>, leads: boolean): TeamTool[] {
  if (agent.name === LEADER)
    return leads ? [assign, stopMember, ask, answerAsAssigner, tellAsLeader, teamStatus] : [ask];
  return leads
    ? [assign, stopMember, ask, answerAsAssigner, tellAsAssigner, teamStatus]
    : [ask, answer, tell, teamStatus];
}
