"""The syntax of variables and of conditions on them. Nothing here runs a researcher's text as code."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

NAME = r"[A-Za-z_][\w.-]*"
VARIABLE = re.compile(rf"\{{\{{\s*({NAME})\s*\}}\}}")
TEST = re.compile(rf"(?:\{{\{{\s*)?({NAME})(?:\s*\}}\}})?\s*(!=|<=|>=|==?|<|>)(.*)")
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SHOW_IF_HELP = (
    "Conditions on earlier answers, one on each line, which must all hold: "
    "answer.age >= 18, or answer.job = Student | Retired."
)


@dataclass(frozen=True)
class Value:
    """What a variable stands for. One that was skipped or never given is empty."""

    text: str = ""
    number: float | None = None
    # The options that were chosen, as the study has them.
    chosen: tuple[str, ...] = ()
    # A participant could have written it, so a prompt has it in quotes.
    is_typed: bool = False
    # A number as a program reads it: -1250.5 where the text is −$1,250.50.
    digits: str = ""
    # It is an address of Parley's own, and so can be a whole link.
    is_link: bool = False


# None for a name that is no variable.
Lookup = Callable[[str], Value | None]


def variables_in(text: str) -> list[str]:
    return VARIABLE.findall(text)


def fill(text: str, look_up: Lookup, spell: Callable[[Value], str] = lambda value: value.text) -> str:
    """In one pass, so that a value is never read as a variable. An unknown name stays as it was written."""

    def replace(found: re.Match[str]) -> str:
        value = look_up(found[1])
        return found[0] if value is None else spell(value)

    return VARIABLE.sub(replace, text)


@dataclass(frozen=True)
class Test:
    variable: str
    sign: str
    # Any one of them will do.
    wanted: tuple[str, ...]

    def holds(self, value: Value) -> bool:
        if self.sign in ORDERINGS:
            return value.number is not None and ORDERINGS[self.sign](value.number, float(self.wanted[0]))
        given = {text.casefold() for text in value.chosen or [value.digits or value.text]}
        return any(text.casefold() in given for text in self.wanted) != (self.sign == "!=")


def tests_in(text: str) -> list[Test]:
    tests = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if (found := TEST.fullmatch(line)) is None:
            raise ValueError(f'"{line[:60]}" is no condition. Write it like answer.age >= 18')
        name, sign, wanted = found.groups()
        if sign in ORDERINGS and not re.fullmatch(r"-?\d+(\.\d+)?", wanted.strip()):
            raise ValueError(f'"{line[:60]}" needs one number after {sign}, like 18 or 2.5')
        tests.append(Test(name, sign, tuple(part.strip() for part in wanted.split("|"))))
    return tests


def all_hold(text: str, look_up: Lookup) -> bool:
    return all(test.holds(look_up(test.variable) or Value()) for test in tests_in(text))


def _checked(text: str) -> str:
    tests_in(text)
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


ShowIf = Annotated[str, Field(max_length=2000), AfterValidator(_checked)]
