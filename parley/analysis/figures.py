"""Drawing with matplotlib. It takes a second to import, so import this module where it is used."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    # Labels come from users, whose dollar signs are not mathematics.
    "text.parse_math": False,
    "savefig.dpi": 220,
    # Publishers refuse Type 3 fonts.
    "pdf.fonttype": 42,
}
_lock = threading.Lock()


@contextmanager
def drawing(style: dict[str, Any] | None = None) -> Iterator[None]:
    """Build and save figures inside this: matplotlib shares its settings and fonts between threads."""
    settings: Any = STYLE | (style or {})
    with _lock, rc_context(settings):
        yield


def saved(figure: Figure, file_type: str, description: str = "") -> bytes:
    """As "png", "svg" or "pdf". A PDF has no date, so that the same figure gives the same bytes."""
    content = io.BytesIO()
    is_pdf = file_type == "pdf"
    about: Any = {"Subject": description, "CreationDate": None} if is_pdf else {"Description": description}
    figure.savefig(content, format=file_type, metadata=about)
    return content.getvalue()
