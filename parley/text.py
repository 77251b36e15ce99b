"""Making text from people and models safe to store and to show."""

import re

import nh3
from markdown_it import MarkdownIt

# No images and no links: a URL that a model writes could carry a reserved value to another host.
ALLOWED_TAGS = {
    *("p", "br", "hr", "strong", "b", "em", "i", "s", "code", "pre", "blockquote"),
    *("ul", "ol", "li", "h1", "h2", "h3", "h4", "table", "thead", "tbody", "tr", "th", "td"),
}
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

_markdown = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
_markdown_with_html = MarkdownIt("js-default", {"html": True})


def storable(text: str) -> str:
    """The text with NULs and lone surrogates replaced, since PostgreSQL refuses both."""
    return UNSTORABLE.sub("\ufffd", text)


def render_markdown(text: str, *, allow_html: bool = False) -> str:
    """Markdown as harmless HTML. Tags in the text are shown as text, or filtered with `allow_html`."""
    parser = _markdown_with_html if allow_html else _markdown
    return nh3.clean(parser.render(text), tags=ALLOWED_TAGS, attributes={"*": set(), "ol": {"start"}})
