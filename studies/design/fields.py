"""Declaring a value once, on a document. Its column, its form field and its reference page follow."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass
from math import ceil
from typing import Any, Literal, get_args, get_origin

from annotated_types import Ge, Le, MaxLen
from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.text import capfirst
from pydantic import Field
from pydantic.fields import FieldInfo

__all__ = ["declare"]

Choices = Mapping[Any, str]
LARGEST_SMALL_INTEGER = 32_767
LONGEST_LINE = 1000


@dataclass(frozen=True)
class Declared:
    # A label for each value. That of None says what applies if none is chosen.
    choices: Choices | Callable[[], Choices] | None = None
    # Where a setting stands in the form, and so what it is a setting of.
    section: str = ""
    # The label of the model whose rows it names. A design holds copies of them, in its `materials`.
    refers_to: str = ""


def declare(
    default: Any,
    label: str,
    help_text: str = "",
    choices: Choices | Callable[[], Choices] | None = None,
    *,
    section: str = "",
    refers_to: str = "",
    **limits: Any,
) -> Any:
    """A pydantic field. `limits` are pydantic's, such as `ge`, `le` and `max_length`."""
    field = Field(default, title=label, description=help_text or None, **limits)
    field.metadata.append(Declared(choices, section, refers_to))
    return field


def declare_later(
    default: Any, label: str, help_text: str = "", choices: Choices | None = None, **limits: Any
) -> Any:
    """A new option of an old kind of step. Its default is not written, so no draft seems changed."""
    return declare(default, label, help_text, choices, exclude_if=lambda value: value == default, **limits)


def declared(field: FieldInfo) -> Declared:
    return next((each for each in field.metadata if isinstance(each, Declared)), Declared())


def choices_of(field: FieldInfo) -> Choices:
    choices = declared(field).choices
    return choices() if callable(choices) else choices or {}


def type_of(field: FieldInfo) -> Any:
    """Such as int, tuple or Literal, whether or not it may be None."""
    annotation = get_args(field.annotation)[0] if _is_optional(field) else field.annotation
    return get_origin(annotation) or annotation


def column_for(name: str, field: FieldInfo) -> Any:
    kind, is_optional = type_of(field), _is_optional(field)
    label = None if field.title == name.replace("_", " ") else field.title
    options: dict[str, Any] = {
        "verbose_name": label,
        "help_text": field.description or "",
        "blank": is_optional,
    }
    if model := declared(field).refers_to:
        return models.ForeignKey(model, models.PROTECT, "+", null=True, **options)
    if kind is tuple:
        return models.JSONField(null=True, **options)
    if kind is str and (_limit(field, MaxLen) or 0) > LONGEST_LINE:
        options["blank"] = not field.default
        return models.TextField(max_length=_limit(field, MaxLen), **options)
    if kind in (Literal, str):
        choices = {value or "": label for value, label in choices_of(field).items()}
        longest = _limit(field, MaxLen) or 10 * ceil(max(map(len, choices)) / 10)
        options |= {"default": field.default} if field.default else {"blank": True}
        return models.CharField(max_length=longest, choices=choices or None, **options)
    options |= {
        "null": is_optional,
        "default": models.NOT_PROVIDED if field.default is None else field.default,
    }
    if kind is bool:
        return models.BooleanField(choices=choices_of(field) or None, **options)
    low, high = _limit(field, Ge), _limit(field, Le)
    whole = models.PositiveIntegerField if high > LARGEST_SMALL_INTEGER else models.PositiveSmallIntegerField
    column = {int: whole, float: models.FloatField}[kind]
    return column(validators=[MinValueValidator(low), MaxValueValidator(high)], **options)


def form_field_for(name: str, field: FieldInfo) -> forms.Field:
    is_number = type_of(field) in (int, float)
    limits = {"min_value": _limit(field, Ge), "max_value": _limit(field, Le)} if is_number else {}
    empty = {"empty_value": None} if type_of(field) is Literal else {}
    return column_for(name, field).formfield(label=capfirst(field.title), **limits, **empty)


def _is_optional(field: FieldInfo) -> bool:
    return type(None) in get_args(field.annotation)


def _limit(field: FieldInfo, kind: type[Ge | Le | MaxLen]) -> Any:
    return next((astuple(each)[0] for each in field.metadata if isinstance(each, kind)), None)
