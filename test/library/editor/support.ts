/** Calls the API, and gives its status and JSON. A body that is not bytes or text goes as JSON. */
export async function ask(muster, method, path, body) {
  const isRaw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
  const response = await muster.api(path, { method, body: isRaw ? body : JSON.stringify(body) });
  return { status: response.status, body: await response.json() };
}

export const get = async (muster, path) => (await ask(muster, 'GET', path)).body;
export const at = (kind, file) => `/studio/${kind}/file?file=${encodeURIComponent(file)}`;
export const outputs = (team, tool) => team.all('tool.finished', { tool }).map(({ output }) => output);
