"""Invoices, one for each period."""
from dataclasses import dataclass
from datetime import date
from typing import List

from .periods import Period, periods

TAX_RATES = {"DE": 19, "FR": 20, "IE": 23, "US": 0}


@dataclass(frozen=True)
class Invoice:
    number: str
    period: Period
    net: int
    tax: int

    @property
    def total(self) -> int:
        return self.net + self.tax


def tax_on(net: int, country: str) -> int:
    if country not in TAX_RATES:
        raise ValueError(f"There is no tax rate for {country}.")
    return (net * TAX_RATES[country] + 50) // 100


def invoices(customer: str, signed_up: date, until: date, price: int, country: str) -> List[Invoice]:
    return [
        Invoice(f"{customer}-{index:04}", period, price, tax_on(price, country))
        for index, period in enumerate(periods(signed_up, until), start=1)
    ]
