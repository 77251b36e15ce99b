"""Form fields for values that are stored in another shape than they are entered in."""

from base64 import b64encode
from typing import Any

from django import forms
from unfold import widgets

from parley.documents import DocumentError, parse
from studies.design.document import Rules
from studies.design.items import MAX_IMAGE_BYTES
from studies.piping.checks import WAYS_OUT

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def checked_rule(name: str, value: Any) -> Any:
    try:
        return getattr(parse(Rules, {name: value}, "It cannot be used"), name)
    except DocumentError as error:
        raise forms.ValidationError(str(error)) from None


class RedirectsField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(
            required=False,
            widget=widgets.UnfoldAdminTextareaWidget(
                {"rows": 3, "placeholder": "done: https://panel.example/credit?code={{id}}"}
            ),
            help_text=f"One on each line, for any of: {', '.join(WAYS_OUT)}.",
        )

    def prepare_value(self, value: Any) -> Any:
        return (
            "\n".join(f"{way}: {link}" for way, link in value.items()) if isinstance(value, dict) else value
        )

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "").split() != (data or "").split()

    def clean(self, value: Any) -> dict[str, str]:
        lines = [line.partition(":") for line in super().clean(value).splitlines() if line.strip()]
        links = {way.strip().lower(): link.strip() for way, _, link in lines}
        if len(links) < len(lines) or not links.keys().isdisjoint(["http", "https"]):
            raise forms.ValidationError('Begin each line with another way out, as in "done: https://…".')
        return checked_rule("redirects", links)


class EmbeddedImageField(forms.ImageField):
    """Gives a data: URL, so that a version and a study's file hold the image itself."""

    def clean(self, data: Any, initial: Any = None) -> str:
        if not (file := super().clean(data)):
            return ""
        if file.size > MAX_IMAGE_BYTES or file.content_type not in IMAGE_TYPES:
            raise forms.ValidationError(
                f"Use a PNG, JPEG, GIF or WebP of up to {MAX_IMAGE_BYTES // 1000} kB."
            )
        return f"data:{file.content_type};base64,{b64encode(file.read()).decode()}"
