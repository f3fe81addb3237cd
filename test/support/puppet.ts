// Agents that make whichever calls a test names, on a real server.

/** A scripted model. `plan` returns the message at which an agent makes those calls. To all else it says "Done." */
export function createPuppetModel() {
  const plans = [];
  function reply({ agent, last }) {
    const wanted = [...last.matchAll(/Follow plan (\d+)/g)].map(([, index]) => plans[index]);
    return wanted.find((plan) => plan.agent === agent) ?? 'Done.';
  }
  return { script: { '*': reply }, plan: (agent, calls) => `Follow plan ${plans.push({ agent, calls }) - 1}` };
}

/** The leader of a conversation. `hire` adds a member, which is controlled in the same way. */
export function controlTeam(team, plan) {
  const leader = control(team, plan, 'leader');
  async function hire(more) {
    await leader.call('assign', { to: 'worker', task: 'Stand by', wait: true, ...more });
    return control(team, plan, team.all('agent.spawned').at(-1).agent);
  }
  return { team, hire, ...leader };
}

/** An agent takes one request at a time. For calls side by side, use `startAll` or several agents. */
function control(team, plan, agent) {
  function follow({ call }) {
    const finished = () => team.event('tool.finished', { call });
    return {
      call,
      finished,
      /** What viewers have been shown of its output. */
      live: () => team.frames.flatMap((frame) => (frame.type === 'output' && frame.call === call ? frame.text : [])),
      /** What the model gets. Any outcome but `ok` rejects. */
      async result() {
        const { outcome, output, images } = await finished();
        if (outcome !== 'ok') throw new Error(output);
        return images ? { text: output, images } : output;
      },
    };
  }

  /** Makes the calls, each a `[tool, args]`, in one round. */
  async function startAll(calls) {
    const rounds = () => team.all('round.finished', { agent }).filter((round) => round.calls.length > 0);
    const before = rounds().length;
    const planned = calls.map(([tool, args]) => ({ tool, args }));
    await team.send(plan(agent, planned), { to: agent });
    return (await team.until(() => rounds()[before])).calls.map(follow);
  }
  const start = async (tool, args) => (await startAll([[tool, args]]))[0];
  const call = async (tool, args) => (await start(tool, args)).result();

  /** Starts a call, and gives the `approval` that it needs, if any, and the ways to decide that. */
  async function judge(tool, args) {
    const { call, result, finished } = await start(tool, args);
    const asked = () => team.all('approval.requested', { call })[0];
    await team.until(() => asked() ?? team.all('tool.finished', { call })[0]);
    const approval = asked();
    const decide = async (allow) => approval && team.decide({ approval: approval.approval, allow });
    return { approval, allow: () => decide(true).then(result), refuse: () => decide(false).then(finished) };
  }

  /** Follows the notes at the end of each page, as a model would. */
  async function readPages(path) {
    const pages = [];
    for (let window = {}; ; ) {
      const page = await call('read_file', { path, ...window });
      const note = /\[More follows.* offset (\d+)(?: and column (\d+))?\.\]$/.exec(page);
      if (!note) return [...pages, page];
      pages.push(page.slice(0, note.index - (note[2] ? 1 : 0)));
      window = { offset: Number(note[1]), column: Number(note[2] ?? 1) };
    }
  }

  return { startAll, start, call, judge, readPages };
}
