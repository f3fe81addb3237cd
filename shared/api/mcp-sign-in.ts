/** Starts the OAuth `state` of a sign-in to an MCP server, by which the page knows that the browser is back from one. */
export const SIGN_IN_STATE_PREFIX = 'mcp-';
