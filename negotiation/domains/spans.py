"""A range of numbers in even steps, such as prices in cents. It is never listed."""

from decimal import Decimal
from functools import lru_cache
from itertools import count
from typing import Annotated, Self

from pydantic import Field, model_validator

from negotiation.points import amount
from negotiation.specs import Spec

Number = Annotated[float, Field(ge=-1e9, le=1e9)]


def _exact(number: float) -> Decimal:
    return Decimal(str(number))


class Span(Spec):
    low: Number
    high: Number
    step: float = Field(default=1, ge=0.0001, le=1e9)
    unit: str = Field(default="", max_length=20)

    @model_validator(mode="after")
    def has_whole_steps(self) -> Self:
        if self.high <= self.low or not self.holds(self.high):
            raise ValueError("its highest value must be above its lowest, by a whole number of steps")
        return self

    @property
    def steps(self) -> int:
        return round((self.high - self.low) / self.step)

    def holds(self, number: float) -> bool:
        return self.low <= number <= self.high and not (_exact(number) - _exact(self.low)) % _exact(self.step)

    def at(self, steps: int) -> int | float:
        number = _exact(self.low) + steps * _exact(self.step)
        return int(number) if number == int(number) else float(number)

    def near(self, number: float, slack: float = 0) -> int | float:
        """The roundest value within `slack` of the number, or else the nearest."""
        wanted = min(max((number - self.low) / self.step, 0), self.steps)
        for power in range(len(str(self.steps)) - 1, 0, -1):
            steps = int(round(wanted, -power))
            if steps <= self.steps and abs(steps - wanted) * self.step <= slack:
                return self.at(steps)
        return self.at(round(wanted))

    def grid(self, most: int) -> list[int | float]:
        """Both ends, and round values between them."""
        return list(_grid(self, most))

    def words(self, number: float) -> str:
        return amount(number, self.unit)


@lru_cache(maxsize=256)
def _grid(span: Span, most: int) -> tuple[int | float, ...]:
    """Kept, since each of a pool's thousands of rows is checked on the same grid."""
    strides = (digit * 10**power for power in count() for digit in (1, 2, 5))
    stride = next(stride for stride in strides if span.steps <= stride * (most - 1))
    return tuple(span.at(steps) for steps in (*range(0, span.steps, stride), span.steps))
