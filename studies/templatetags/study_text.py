"""A researcher's Markdown. Unlike a model's, it may hold links, as an information sheet must."""

import nh3
from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from parley.text import ALLOWED_TAGS

register = template.Library()
_markdown = MarkdownIt("js-default").disable("image")


@register.filter
def study_markdown(text: str) -> SafeString:
    html = nh3.clean(
        _markdown.render(text),
        tags={*ALLOWED_TAGS, "a"},
        attributes={"a": {"href"}},
        url_schemes={"https", "http", "mailto"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return mark_safe(html)
