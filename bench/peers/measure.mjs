// What one workload costs a running server. It fails unless every agent's exact text reaches the viewer.
import { expected, nowUs, prompt, STAMP, WAITING } from './script.mjs';
import { cpuMs, peakMemoryMB } from './usage.mjs';

const quantile = (values, share) => Float64Array.from(values).sort()[Math.floor(share * values.length)];

async function checkedTeam(runTeam, workload, wanted, delays) {
  const got = {};
  await runTeam(prompt(workload), (agent, text) => {
    const now = nowUs();
    const unstamp = (_, sent) => {
      delays.push((now - Number.parseInt(sent, 36)) / 1000);
      return '';
    };
    got[agent] = (got[agent] ?? '') + (workload.pace ? text.replace(STAMP, unstamp) : text);
  });
  got.leader = got.leader?.replaceAll(WAITING, '');
  for (const agent of Object.keys({ ...wanted, ...got }))
    if (got[agent] !== wanted[agent])
      throw new Error(
        `${agent}: text differs (${got[agent]?.length ?? 0} of ${wanted[agent]?.length ?? 0} characters)`,
      );
}

/** A token's delay, from the model to the viewer, is known only where the workload has a pace. */
export async function measure({ pid, modelUrl, runTeam }, workload) {
  const takeStats = async () => (await fetch(new URL('/stats', modelUrl))).json();
  const wanted = expected(workload);
  const delays = [];
  await takeStats();
  const cpuBefore = cpuMs(pid);
  const began = performance.now();
  for (let turn = 0; turn < (workload.repeat ?? 1); turn++)
    await Promise.all(Array.from({ length: workload.teams }, () => checkedTeam(runTeam, workload, wanted, delays)));
  const cost = { wallMs: performance.now() - began, cpuMs: cpuMs(pid) - cpuBefore, peakMB: peakMemoryMB(pid) };
  const { badReads, requests } = await takeStats();
  if (badReads) throw new Error(`${badReads} files did not reach the model whole`);
  return { ...cost, requests, p50Ms: quantile(delays, 0.5), p99Ms: quantile(delays, 0.99) };
}
