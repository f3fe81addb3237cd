from datetime import date

from billing.dates import add_months
from billing.invoices import invoices, tax_on
from billing.periods import period_on, periods
from billing.refunds import refund


def cases():
    """Each case is a name, what was found and what was expected."""
    yield "a short month is cut", add_months(date(2023, 1, 31), 1), date(2023, 2, 28)
    yield "a year is crossed", add_months(date(2023, 11, 15), 3), date(2024, 2, 15)
    yield "tax is rounded", tax_on(999, "DE"), 190
    yield "half a period is refunded", refund(date(2023, 4, 1), date(2023, 4, 16), 3000), 1500
    yield "invoices are numbered", invoices("C7", date(2023, 1, 5), date(2023, 3, 5), 1000, "FR")[-1].number, "C7-0003"
    for day in range(1, 29):
        signed_up = date(2023, 1, day)
        yield f"day {day} has twelve periods a year", len(list(periods(signed_up, date(2023, 12, 31)))), 12
        yield f"day {day} renews on that day", period_on(signed_up, date(2023, 7, 29)).start, date(2023, 7, day)
        yield f"day {day} is refunded whole at once", refund(signed_up, signed_up, 2500), 2500
