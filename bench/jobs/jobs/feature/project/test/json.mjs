import { deepEqual } from 'node:assert/strict';
import { test } from 'node:test';
import { json } from '../src/formats/json.mjs';
import { parseTodos } from '../src/todos.mjs';

test('json reads back as it was', () => {
  const todos = [{ id: 1, title: 'One', done: false, due: '2025-01-02', tags: ['a'] }];
  deepEqual(parseTodos(json(todos)), todos);
});
