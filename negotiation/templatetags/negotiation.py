import json
from typing import Any

from django import template
from django.utils.safestring import SafeString, mark_safe

from negotiation.points import Scale
from parley.text import render_markdown

register = template.Library()


@register.filter
def points(utility: float, scale: Scale | None = None) -> str:
    return (scale or Scale()).figure(utility)


@register.filter
def worth(utility: float, scale: Scale) -> str:
    return scale.words(utility)


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(render_markdown(text))


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(value)
