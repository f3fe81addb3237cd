"""The periods for which a subscription is billed."""
from dataclasses import dataclass
from datetime import date
from typing import Iterator

from .dates import add_months, days_between


@dataclass(frozen=True)
class Period:
    start: date
    end: date  # The first day of the next period.

    @property
    def days(self) -> int:
        return days_between(self.start, self.end)

    def __contains__(self, day: date) -> bool:
        return self.start <= day < self.end


def periods(signed_up: date, until: date) -> Iterator[Period]:
    """Every period that starts on or before `until`."""
    start = signed_up
    while start <= until:
        end = add_months(start, 1)
        yield Period(start, end)
        start = end


def period_on(signed_up: date, day: date) -> Period:
    if day < signed_up:
        raise ValueError(f"The subscription began on {signed_up}, after {day}.")
    *_, last = periods(signed_up, until=day)
    return last
