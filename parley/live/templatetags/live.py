from django import template
from django.urls import Resolver404, resolve, reverse

from parley.live.views import unread_notices

register = template.Library()
register.filter(unread_notices)


@register.filter
def withdrawal_url(next_url: str) -> str:
    """The view that a seat leads on to may name a page for withdrawing, as its `withdrawal_url_name`."""
    try:
        match = resolve(next_url)
    except Resolver404:
        return ""
    name = getattr(match.func, "withdrawal_url_name", None)
    return reverse(name, kwargs=match.kwargs) if name else ""
