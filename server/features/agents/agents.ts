// Outside agents as members. Each is a program that speaks the Agent Client Protocol, and takes turns as a `Driver`.
import { findAgent } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { createLogins } from '../../models/agents/logins.ts';
import type { OutsideAgent } from '../../models/agents/outside-agent.ts';
import type { Member } from './member.ts';
import { agentRoutes } from './routes.ts';

/** It is at work, or will go on with its turn once a call of its has returned. */
const isInTurn = ({ state, calls }: Agent): boolean => state === 'working' || (state === 'waiting' && calls.length > 0);

/** `keepSecret` adds the tokens of an agent's login to Muster's secrets. */
export function createAgents(host: Host): Feature & { keepSecret(agent: OutsideAgent): void } {
  /** By conversation, and then by name. */
  const teams = new Map<string, Map<string, Member>>();
  const logins = createLogins();

  async function endAll(conversation: string): Promise<void> {
    const members = [...(teams.get(conversation)?.values() ?? [])];
    teams.delete(conversation);
    await Promise.all(members.map((member) => member.end()));
  }

  return {
    secrets: logins.tokens,
    keepSecret: logins.add,
    routes: agentRoutes(host),

    async equip(scope) {
      const { conversation, agent: name, model = '' } = scope;
      const agent = host.models.agentNamed(model);
      if (!agent) {
        await teams.get(conversation)?.get(name)?.end();
        return {};
      }
      logins.add(agent);
      const [{ Member }, { termsFor }] = await Promise.all([import('./member.ts'), import('./terms.ts')]);
      const terms = await termsFor(host, agent, scope);
      const members = teams.get(conversation) ?? new Map<string, Member>();
      const member = members.get(name) ?? new Member(host);
      teams.set(conversation, members.set(name, member));
      return { driver: member.driverOn(terms) };
    },

    // An agent does not wait for its next round, so it must be told when none will come.
    observe(conversation, entries, state) {
      const members = teams.get(conversation);
      if (!members) return;
      const isRewound = entries.some(({ event }) => event.type === 'conversation.rewound');
      const isConfigured = entries.some(({ event }) => event.type === 'conversation.configured');
      for (const [name, member] of members) {
        const agent = findAgent(state, name);
        if (isRewound) void member.forget();
        else if (!agent || agent.state === 'dismissed') void member.end();
        else if (isConfigured && member.exceeds(state.permissions)) void member.end();
        else if (isInTurn(agent)) member.follow(state.epoch);
        else member.halt();
      }
    },

    release: (conversation) => void endAll(conversation),
    erase: endAll,
    close: async () => void (await Promise.all([...teams.keys()].map(endAll))),
  };
}
