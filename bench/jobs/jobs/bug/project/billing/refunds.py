"""What a customer gets back on cancelling."""
from datetime import date

from .dates import days_between
from .periods import period_on


def refund(signed_up: date, cancelled: date, price: int) -> int:
    """The price of the days that are left, the day of cancelling included, rounded down."""
    period = period_on(signed_up, cancelled)
    return price * days_between(cancelled, period.end) // period.days
