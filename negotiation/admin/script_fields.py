"""A partner's script as lines of text, which can be pasted from a spreadsheet."""

import csv
import io
from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminTextareaWidget

from negotiation.specs import MAX_MESSAGE_LENGTH, MAX_STEPS


class LinesField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            required=False, strip=False, widget=UnfoldAdminTextareaWidget({"rows": 5}), **options
        )

    def prepare_value(self, value: Any) -> str:
        return value if isinstance(value, str) else self.as_text(value or [])

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.prepare_value(initial).splitlines() != (data or "").splitlines()

    def clean(self, value: Any) -> list[Any]:
        lines = super().clean(value).rstrip().splitlines()
        if len(lines) > MAX_STEPS or max(map(len, lines), default=0) > MAX_MESSAGE_LENGTH:
            raise forms.ValidationError(
                f"The limits are {MAX_STEPS} lines, of {MAX_MESSAGE_LENGTH:,} characters."
            )
        return self.from_lines(lines)

    def as_text(self, entries: list[Any]) -> str:
        return "\n".join(entry.replace("\n", "\\n") for entry in entries)

    def from_lines(self, lines: list[str]) -> list[Any]:
        return [line.strip().replace("\\n", "\n") for line in lines]


class OffersField(LinesField):
    """Semicolons or a spreadsheet's tabs part the cells, since prices hold commas."""

    def as_text(self, entries: list[Any]) -> str:
        written = io.StringIO()
        if entries:
            table = csv.DictWriter(
                written, list({name: 0 for offer in entries for name in offer}), delimiter=";"
            )
            table.writeheader()
            table.writerows(entries)
        return written.getvalue()

    def from_lines(self, lines: list[str]) -> list[Any]:
        filled = [line.replace("\t", ";") for line in lines if line.strip("\t; ")]
        names, *rows = [
            [*map(str.strip, row)] for row in csv.reader(filled, delimiter=";", skipinitialspace=True)
        ] or [[]]
        if names and not rows:
            raise forms.ValidationError(
                "Name the issues in the first line, and give an offer in each line below."
            )
        for number, row in enumerate(rows, 1):
            if len(row) != len(names):
                raise forms.ValidationError(
                    f"Offer {number} has {len(row)} values for {len(names)} issues. Use semicolons."
                )
        return [dict(zip(names, row, strict=True)) for row in rows]
