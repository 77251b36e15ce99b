"""Sent inside the transaction, under the session's lock. A receiver writes rows and queues jobs only."""

from django.dispatch import Signal

__all__ = ["move_made"]

# With `session`, `seats` and `move`.
move_made = Signal()

# With `seat`, `actor` and `offer_changed`, which is false if only the message changed.
draft_changed = Signal()
