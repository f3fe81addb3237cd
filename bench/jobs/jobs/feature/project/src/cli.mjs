import { FORMATS } from './formats/index.mjs';
import { loadTodos } from './todos.mjs';

const USAGE = 'Usage: todo list FILE | todo export json FILE';
const [command, ...rest] = process.argv.slice(2);

if (command === 'list' && rest.length === 1) {
  for (const { id, title, done } of loadTodos(rest[0])) console.log(`${done ? 'x' : ' '} ${id} ${title}`);
} else if (command === 'export' && rest.length === 2 && rest[0] === 'json') {
  process.stdout.write(FORMATS.json(loadTodos(rest[1])));
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
