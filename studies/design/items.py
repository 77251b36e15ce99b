"""A question, as a study version freezes it."""

import re
from typing import Annotated, Literal, Self

from django.db import models
from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, model_validator

from negotiation.specs import Spec
from studies.design.variables import ShowIf

NAME_PATTERN = r"^[a-z][a-z0-9_]{0,39}$"
NAME_RULE = "Use lower-case letters, digits and _, starting with a letter, as in trust_1."
MAX_OPTIONS = 300
MAX_IMAGE_BYTES = 200_000
IMAGE_PATTERN = r"^(data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/]+=*)?$"
ALLOCATION = re.compile(r"(-?\d{1,6}) */ *(-?\d{1,6})")
# How a question begins whose wording could not come with Parley.
TO_BE_FILLED = "[Fill in"
AGREEMENT = ("Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree")


def _checked_name(text: str) -> str:
    if not re.fullmatch(NAME_PATTERN, text):
        raise ValueError(f'"{text[:60]}" cannot be a name. {NAME_RULE}')
    return text


# It becomes a column or a value in the export, so it must be a plain name in R and pandas.
Name = Annotated[str, AfterValidator(_checked_name)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300, pattern=r"^[^\r\n]+$")]
# Browsers send other line ends than files do, which must not make a new version.
Prose = Annotated[str, AfterValidator(lambda text: text.replace("\r\n", "\n").strip())]
# The levels that see a step or an item, by factor. A factor that is not named sets no limit.
OnlyFor = dict[str, tuple[str, ...]]


class ItemKind(models.TextChoices):
    LIKERT = "likert"
    SINGLE = "single", "Single choice"
    MULTIPLE = "multiple", "Multiple choice"
    NUMBER = "number"
    SLIDER = "slider"
    TEXT = "text"
    ATTENTION = "attention", "Attention check"
    ALLOCATION = "allocation", "Allocation between self and other"


WITH_OPTIONS = (ItemKind.LIKERT, ItemKind.SINGLE, ItemKind.MULTIPLE, ItemKind.ATTENTION, ItemKind.ALLOCATION)
WITH_RANGE = (ItemKind.NUMBER, ItemKind.SLIDER)
SCORED = (ItemKind.LIKERT, ItemKind.ALLOCATION, *WITH_RANGE)


class ItemSpec(Spec):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name
    kind: ItemKind
    text: Prose = Field(min_length=1, max_length=2000)
    # For a slider, the labels of its two ends.
    options: tuple[Label, ...] = Field(default=(), max_length=MAX_OPTIONS)
    minimum: float | None = None
    maximum: float | None = None
    correct: tuple[Label, ...] = ()
    required: bool = True
    reverse: bool = False
    scale: Name | None = None
    summed: bool = False
    only_for: OnlyFor = {}
    show_if: ShowIf = ""
    role: Literal["first", "second"] | None = None
    shuffle_options: bool = False
    image: str = Field(default="", pattern=IMAGE_PATTERN, max_length=MAX_IMAGE_BYTES * 4 // 3 + 40)
    image_alt: str = Field(default="", max_length=500)
    citation: str = Field(default="", max_length=500)

    @property
    def allocations(self) -> list[tuple[int, int]]:
        """For each option, what it gives to oneself and to the other."""
        return [(int(found[1]), int(found[2])) for found in map(ALLOCATION.fullmatch, self.options) if found]

    @model_validator(mode="after")
    def extras_fit(self) -> Self:
        if self.image and not self.image_alt.strip():
            raise ValueError("Describe the image in its alt text, for people who cannot see it")
        if self.shuffle_options and self.kind not in WITH_OPTIONS:
            raise ValueError(f"A {self.kind} item has no options to shuffle")
        if self.summed and not self.scale:
            raise ValueError("Only the items of a scale can be summed. Name the scale")
        if self.kind == ItemKind.ALLOCATION:
            if len(self.allocations) < len(self.options):
                raise ValueError("Write each allocation as own/other's, like 85/76")
            if self.reverse or self.summed:
                raise ValueError("A scale of allocations is scored as an angle, and not reversed or summed")
        return self

    @model_validator(mode="after")
    def options_fit(self) -> Self:
        if self.kind in WITH_OPTIONS and len(self.options) < 2:
            raise ValueError("Give at least two options")
        if len(set(self.options)) < len(self.options):
            raise ValueError("Two options are the same. Reword one")
        if self.options and self.kind in (ItemKind.NUMBER, ItemKind.TEXT):
            raise ValueError(f"A {self.kind} item has no options. Remove them, or choose another kind")
        if self.kind == ItemKind.SLIDER and len(self.options) not in (0, 2):
            raise ValueError("A slider's options label its two ends, so give two or none")
        return self

    @model_validator(mode="after")
    def range_fits(self) -> Self:
        ends = [end for end in (self.minimum, self.maximum) if end is not None]
        if ends and self.kind not in WITH_RANGE:
            raise ValueError(
                "Only number and slider items have a minimum or a maximum. Remove them. "
                "A Likert item has one point for each of its options"
            )
        if self.kind == ItemKind.SLIDER and sum(end.is_integer() for end in ends) < 2:
            raise ValueError("A slider needs a whole number as its minimum and as its maximum")
        if len(ends) == 2 and ends[0] >= ends[1]:
            raise ValueError("The minimum must be below the maximum")
        if (self.reverse or self.scale) and self.kind not in SCORED:
            raise ValueError("Only Likert, number and slider items can be reversed or belong to a scale")
        if self.reverse and self.kind == ItemKind.NUMBER and len(ends) < 2:
            raise ValueError("To reverse a number, give its minimum and maximum")
        return self

    @model_validator(mode="after")
    def correct_fits(self) -> Self:
        if self.kind == ItemKind.ATTENTION and not self.correct:
            raise ValueError("An attention check needs its correct answer")
        for answer in self.correct:
            if self.kind in WITH_OPTIONS and answer not in self.options:
                raise ValueError(f'The correct answer "{answer}" is not one of the options')
            if self.kind in WITH_RANGE and not self._can_be_entered(answer):
                raise ValueError(f'The correct answer "{answer}" is not a number that the item accepts')
        return self

    def _can_be_entered(self, answer: str) -> bool:
        try:
            number = float(answer)
        except ValueError:
            return False
        low = -1e15 if self.minimum is None else self.minimum
        high = 1e15 if self.maximum is None else self.maximum
        return low <= number <= high and (self.kind == ItemKind.NUMBER or number.is_integer())
