import { readFileSync } from 'node:fs';

/** A todo is { id: number, title: string, done: boolean, due?: 'YYYY-MM-DD', tags: string[] }. */
export function parseTodos(text) {
  const todos = JSON.parse(text);
  if (!Array.isArray(todos)) throw new Error('The file must hold a list.');
  return todos.map(({ id, title, done = false, due, tags = [] }) => {
    if (!Number.isInteger(id)) throw new Error('Each todo needs a whole number as its id.');
    if (typeof title !== 'string') throw new Error(`Todo ${id} has no title.`);
    if (due !== undefined && !/^\d{4}-\d\d-\d\d$/.test(due)) throw new Error(`Todo ${id} has a bad date.`);
    return { id, title, done, due, tags };
  });
}

export const loadTodos = (file) => parseTodos(readFileSync(file, 'utf8'));
