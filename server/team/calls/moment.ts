import type { Agent } from '../../../shared/state/team-state.ts';
import { rulingOn } from '../decisions/approvals.ts';
import { stopAgent } from '../loop/stop.ts';
import type { Team } from '../team.ts';
import type { CallMoment, Moment, Scope } from '../tool.ts';

export const momentOf = (team: Team, agent: Agent, signal: AbortSignal): Moment => ({
  epoch: team.state.epoch,
  signal,
  report: (act) =>
    team.decide(() => {
      // It may have been dismissed or rewound while a hook ran in the background.
      if (!team.state.agents.includes(agent)) return;
      team.record({ type: 'hook.acted', agent: agent.name, ...act });
      if (act.effect === 'stopped') stopAgent(team, agent, `Stopped by a hook. ${act.text}`.trim());
    }),
});

export const callMomentOf = (
  team: Team,
  agent: Agent,
  call: string,
  scope: Scope,
  signal: AbortSignal,
): CallMoment => ({
  ...momentOf(team, agent, signal),
  call,
  wouldAsk: (action) => rulingOn(team, agent, action, scope).effect === 'ask',
});
