export const json = (todos) => `${JSON.stringify(todos, null, 2)}\n`;
