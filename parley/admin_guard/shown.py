"""What a form showed of a row, as a token that comes back with the form."""

from collections.abc import Sequence
from typing import Any

from django.apps import apps
from django.core import signing
from django.db.models import Manager, Model
from django.utils.crypto import salted_hmac

FIELD = "_shown"


def token_for(row: Model, names: Sequence[str] = ()) -> str:
    """By default it covers every field that a form can edit."""
    names = names or [field.name for field in (*row._meta.fields, *row._meta.many_to_many) if field.editable]
    # A form with errors has written what was typed into its row.
    stored = type(row)._base_manager.get(pk=row.pk)
    return signing.dumps([row._meta.label, str(row.pk), _marks(stored, names)], salt=FIELD, compress=True)


def changes_since(token: str) -> list[str]:
    """In words. Raises `BadSignature` for a token that is not ours."""
    label, pk, marks = signing.loads(token, salt=FIELD)
    meta = (model := apps.get_model(label))._meta
    if (row := model._base_manager.filter(pk=pk).first()) is None:
        return [f"a {meta.verbose_name} was deleted"]
    labels = {field.name: field.verbose_name for field in (*meta.fields, *meta.many_to_many)}
    return [
        f"{row}: {labels.get(name, name)}" for name, mark in _marks(row, marks).items() if mark != marks[name]
    ]


def _marks(row: Model, names: Sequence[str]) -> dict[str, str]:
    def value(name: str) -> Any:
        found = row.serializable_value(name)
        return sorted(found.values_list("pk", flat=True)) if isinstance(found, Manager) else found

    return {name: salted_hmac(FIELD, repr(value(name))).hexdigest()[:8] for name in names}
