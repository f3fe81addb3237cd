export const task =
  'Customers who signed up on the 31st say that after February they are billed on the 28th for good, and some got a wrong refund when they cancelled. Find the cause and fix it, with a test. `./test.sh` runs the tests.';

export function check({ run }) {
  run('./test.sh');
  run(
    'python3 -',
    `from datetime import date
from billing.periods import periods, period_on
from billing.refunds import refund
starts = [p.start for p in periods(date(2024, 1, 31), until=date(2025, 4, 1))]
assert starts[1:4] == [date(2024, 2, 29), date(2024, 3, 31), date(2024, 4, 30)], starts
assert starts[-1] == date(2025, 3, 31), starts
assert period_on(date(2023, 1, 30), date(2023, 3, 29)).end == date(2023, 3, 30)
assert refund(date(2023, 1, 31), date(2023, 3, 30), 3100) == 100`,
  );
}
