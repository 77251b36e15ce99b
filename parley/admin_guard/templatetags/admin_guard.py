from typing import Any

from django import template
from django.db.models import Model
from django.utils.html import format_html

from parley.admin_guard.shown import FIELD, token_for

register = template.Library()


@register.simple_tag
def shown(row: Any, *names: str) -> str:
    """In a form, so that it is refused if these attributes of the row have changed."""
    if not isinstance(row, Model) or row._state.adding:
        return ""
    return format_html('<input type="hidden" name="{}" value="{}">', FIELD, token_for(row, names))
