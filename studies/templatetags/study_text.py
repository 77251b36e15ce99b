"""A researcher's Markdown. Unlike a model's, it may hold links, as an information sheet must."""

import re
import secrets
from collections.abc import Callable

import nh3
from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from parley.text import ALLOWED_TAGS
from studies.design.variables import Lookup, Value, fill
from studies.piping.values import filled_link, in_link

register = template.Library()
register.filter(filled_link)
_markdown = MarkdownIt("js-default").disable("image")
_inline = MarkdownIt("js-default", {"breaks": True}).disable("image")


@register.filter
def study_markdown(text: str, values: Lookup | None = None) -> SafeString:
    return _rendered(text, _markdown.render, values)


@register.filter
def study_inline(text: str, values: Lookup | None = None) -> SafeString:
    """For a question or an option, where "1." at the start is no list."""
    return _rendered(text, _inline.renderInline, values)


@register.filter
def filled(text: str, values: Lookup) -> str:
    return fill(text, values)


def _rendered(text: str, render: Callable[[str], str], values: Lookup | None) -> SafeString:
    """A marker stands for each value until the HTML is done, so that no value is read as Markdown."""
    marker, found = f"v{secrets.token_hex(8)}x", list[Value]()

    def set_aside(value: Value) -> str:
        found.append(value)
        return f"{marker}{len(found) - 1}x"

    def put_back(html: str, spell: Callable[[Value], str]) -> str:
        return re.sub(rf"{marker}(\d+)x", lambda mark: spell(found[int(mark[1])]), html)

    html = _cleaned(render(fill(text, values, set_aside) if values else text))
    if found:
        for number, value in enumerate(found):
            if value.is_link:
                html = html.replace(f'href="{marker}{number}x"', f'href="{escape(value.text)}"')
        html = re.sub(r"<a [^>]*>", lambda tag: put_back(tag[0], in_link), html)
        html = put_back(html, lambda value: escape(value.text))
    return mark_safe(html)


def _cleaned(html: str) -> str:
    return nh3.clean(
        html,
        tags={*ALLOWED_TAGS, "a"},
        attributes={"a": {"href"}, "ol": {"start"}},
        url_schemes={"https", "http", "mailto"},
        set_tag_attribute_values={"a": {"target": "_blank"}, "table": {"tabindex": "0"}},
    )
