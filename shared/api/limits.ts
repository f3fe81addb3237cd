/** The limits on a team that settings.json can change. The schema, the settings page and the manual all read this. */
export const TEAM_LIMITS = {
  workingMembers: { label: 'Members at work', byDefault: 5, meaning: 'How many members work at once. The rest queue.' },
  liveMembers: { label: 'Team size', byDefault: 20, meaning: 'Members that have not been dismissed.' },
  depth: { label: 'Delegation depth', byDefault: 3, meaning: 'Levels of delegation below the leader.' },
  maxTurns: {
    label: 'Model calls',
    byDefault: 100,
    meaning: 'Model calls for one task or message, unless the role or task sets its own limit.',
  },
  unattendedTokens: {
    label: 'Unattended tokens',
    byDefault: 10_000_000,
    meaning: 'Tokens spent since you last wrote or resumed, in a conversation with no budget.',
  },
  attempts: {
    label: 'Attempts',
    byDefault: 5,
    meaning: 'Attempts at a model call that keeps failing. A busy provider gets three times as many.',
  },
  repeatedCalls: {
    label: 'Repeated calls',
    byDefault: 5,
    meaning: 'The same call with the same result this often in a row stops an agent. It is warned first.',
  },
  messagesWithoutProgress: {
    label: 'Messages without progress',
    byDefault: 30,
    meaning: 'This many messages among agents, with no file written and no new tool result, pause the team.',
  },
  askSeconds: {
    label: 'Seconds to wait for an answer',
    byDefault: 600,
    meaning: 'How long an agent waits when it asks another.',
  },
  commandMemoryPercent: {
    label: 'Memory of a command',
    byDefault: 75,
    meaning: "The percentage of the computer's memory that one command may use, with all that it starts.",
  },
  commandProcesses: {
    label: 'Processes of a command',
    byDefault: 10_000,
    meaning: 'The processes and threads of one command.',
  },
  temporaryMegabytes: {
    label: 'Temporary files',
    byDefault: 50_000,
    meaning: "Megabytes in a conversation's own /tmp and home folder together.",
  },
};
export type TeamLimit = keyof typeof TEAM_LIMITS;
