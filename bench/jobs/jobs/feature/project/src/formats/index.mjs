import { json } from './json.mjs';

export const FORMATS = { json };
