"""The part of an admin form that gives a scenario its pool."""

from typing import Any

from django import forms
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminFileFieldWidget

from parley.documents import DocumentError
from parley.pools import MAX_TABLE_LENGTH, Pool

POOL_NOTE = (
    "Each round can draw its numbers, from a generator or from the rows of a table. "
    "In the story or a brief, {column} becomes the drawn value."
)


def pool_section(*more: str) -> tuple[str, dict[str, Any]]:
    fields = ["pool_generator", "pool_file", "pool_table", *more]
    return "Drawn payoffs", {"description": POOL_NOTE, "fields": fields}


def example_table(pool: Pool) -> str:
    return format_html('<pre class="parley-scroll" tabindex="0">{}</pre>', pool.example_table())


class PoolForm(forms.ModelForm):
    pool_file = forms.FileField(
        label="A table's file",
        required=False,
        help_text="CSV. It replaces the table below.",
        widget=UnfoldAdminFileFieldWidget,
    )

    def check_instance(self) -> None:
        """Raise `DocumentError` if the row, as it would be saved, cannot be played."""
        raise NotImplementedError

    def clean(self) -> None:
        super().clean()
        if upload := self.cleaned_data.get("pool_file"):
            if upload.size > MAX_TABLE_LENGTH:
                raise forms.ValidationError({"pool_file": f"The limit is {MAX_TABLE_LENGTH:,} bytes."})
            try:
                self.cleaned_data["pool_table"] = forms.CharField().clean(upload.read().decode("utf-8-sig"))
            except (UnicodeError, forms.ValidationError):
                raise forms.ValidationError(
                    {"pool_file": 'This is not UTF-8 text. Save it as "CSV UTF-8".'}
                ) from None

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and not self.errors:
            try:
                self.check_instance()
            except DocumentError as error:
                self.add_error(None, str(error))
