import { match, ok } from 'node:assert/strict';
import { picker } from '../../checking.mjs';

export const task =
  'Write report.md for the owner from orders.csv: the year’s revenue, revenue by region, the best product, and the worst month. README.md explains the columns. Say what you did about faults in the data.';

const PRODUCTS = { Kettle: 3490, Toaster: 2750, Grinder: 5900, Scales: 1825, Blender: 7450 };
const REGIONS = ['North', 'South', 'East', 'West'];

function orders() {
  const pick = picker(11);
  return Array.from({ length: 6000 }, (_, index) => {
    const [product, cents] = Object.entries(PRODUCTS)[pick(5)];
    const date = new Date(Date.UTC(2025, 0, 1 + pick(365))).toISOString().slice(0, 10);
    const status = pick(12) === 0 ? 'refunded' : 'paid';
    return { id: 10_000 + index, date, region: REGIONS[pick(4)], product, quantity: 1 + pick(4), cents, status };
  });
}

export function prepare({ write, git }) {
  const lines = orders().flatMap(({ id, date, region, product, quantity, cents, status }) => {
    const typed = id % 41 === 0 ? `${region.toLowerCase()} ` : region;
    const line = [id, date, typed, product, quantity, (cents / 100).toFixed(2), status].join();
    return id % 97 === 0 ? [line, line] : [line];
  });
  write('orders.csv', `\ufefforder,date,region,product,quantity,unit_price,status\r\n${lines.join('\r\n')}\r\n`);
  git('add', '.');
  git('commit', '-m', 'Export the orders');
}

export function check({ read }) {
  const report = read('report.md').replaceAll(',', '');
  const paid = orders().filter(({ status }) => status === 'paid');
  for (const some of [paid, ...REGIONS.map((name) => paid.filter(({ region }) => region === name))]) {
    const euros = some.reduce((sum, { quantity, cents }) => sum + quantity * cents, 0) / 100;
    ok(report.includes(Math.floor(euros)) || report.includes(Math.round(euros)), `${euros} is missing.`);
  }
  match(report, /Blender/);
}
