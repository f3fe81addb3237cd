import { medianCost, report, time } from './measure.ts';

/** Multiplies every usual size, for a quick look or a larger trial. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);

/**
 * Runs `measureAt` with the usual size and with ten times that, and prints what each action cost at both. A ratio near 1
 * means that the size does not matter to it, and one over 10 that it grows faster than its input.
 */
export async function tenfold(what, usual, measureAt) {
  const size = Math.ceil(usual * SCALE);
  const rows = new Map();
  for (const each of [size, size * 10])
    await measureAt(each, (action, through, cost) => {
      const key = `${action} ${through}`;
      rows.set(key, [...(rows.get(key) ?? [{ action, through }]), cost]);
    });
  const compare = (unit, small, large) => ({
    [unit]: small ?? '',
    [`${unit} ×10`]: large ?? '',
    [`${unit} ratio`]: small ? large / small : '',
  });
  report(
    `With ${size} and ${size * 10} ${what}`,
    [...rows.values()].map(([names, small, large]) => ({
      ...names,
      ...compare('ms', small.wallMs, large.wallMs),
      ...compare('CPU ms', small.cpuMs, large.cpuMs),
    })),
  );
}

/** What a `muster` command costs from its start to its exit, with the CPU time of all that it starts. */
export function commandCost({ launch }, args, count = 1) {
  return medianCost(count, async () => {
    let ended;
    const wallMs = await time(async () => {
      ended = await launch(args, ['bash', '-c', '"$@" && times >&2', 'bash']).ended;
    });
    if (ended.code !== 0) throw new Error(`muster ${args[0]} failed: ${ended.stderr.slice(-1000)}`);
    const [, user, system] = /0m([\d.]+)s 0m([\d.]+)s\n$/.exec(ended.stderr);
    return { wallMs, cpuMs: (Number(user) + Number(system)) * 1000 };
  });
}
