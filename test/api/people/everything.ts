// Asks for all that the routes and the list of commands offer, with every combination of the given values.

import { Command } from '../../../shared/protocol/commands.ts';
import { rawSocket } from '../../support/raw-socket.ts';
import { documentOf, routesIn } from './served-routes.ts';

/** Every object with one of `values[name]` for each name. A name with no values is new, and needs a thought. */
function combinations(names, values) {
  return names.reduce(
    (all, name) => {
      if (!values[name]) throw new Error(`Give the test some values for "${name}".`);
      return all.flatMap((fields) => values[name].map((value) => ({ ...fields, [name]: value })));
    },
    [{}],
  );
}

/** The responses, as `[what was asked, what came]`. With `methods`, only the routes that have one of those. */
export async function askEveryRoute(muster, { token }, values, methods) {
  const answers = [];
  for (const { name, who, query } of routesIn(await documentOf(muster))) {
    const [method, pattern] = name.split(' ');
    if (methods && !methods.includes(method)) continue;
    const inPath = [...pattern.matchAll(/:(\w+)/g)].map(([, key]) => key);
    // The query of an owner's route makes no difference to anyone else.
    const inQuery = who === 'owner' ? [] : Object.keys(query.properties);
    for (const fields of combinations([...inPath, ...inQuery], values)) {
      const given = inQuery.flatMap((key) => (fields[key] === undefined ? [] : [[key, fields[key]]]));
      const path = `${pattern.replace(/:(\w+)/g, (_, key) => fields[key])}?${new URLSearchParams(given)}`;
      const response = await fetch(muster.url + path, { method, headers: { authorization: `Bearer ${token}` } });
      const text = await response.text();
      // A refusal may repeat the path that was asked for.
      answers.push([`${method} ${path}`, response.ok || !fields.path ? text : text.replaceAll(fields.path, '')]);
    }
  }
  return answers;
}

export const COMMAND_TYPES = Command.options.map(({ shape }) => shape.type.value);

/** All the frames that come of these commands. An optional field is given only if there are values for it. */
export async function sendEveryCommand(muster, { token }, values, types) {
  const socket = await rawSocket(muster, { authorization: `Bearer ${token}` });
  const answers = [];
  for (const { shape } of Command.options.filter(({ shape }) => types.includes(shape.type.value))) {
    const { type, id, ...rest } = shape;
    const names = Object.keys(rest).filter((name) => values[name] || !rest[name].safeParse(undefined).success);
    for (const fields of combinations(names, values)) {
      const command = { ...fields, type: type.value, id: crypto.randomUUID() };
      socket.command(command);
      while (!socket.frames.some((frame) => frame.id === command.id))
        await new Promise((resolve) => socket.once('message', resolve));
      answers.push([JSON.stringify(command), JSON.stringify(socket.frames.splice(0))]);
    }
  }
  return answers;
}
