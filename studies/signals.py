"""Sent inside the transaction, under the participant's lock. A receiver writes rows and queues jobs only."""

from django.dispatch import Signal

# With `participant`, whose `way_out` is set. It is sent again if they withdraw later.
participant_left = Signal()

# With `participant`, before their rows go. Rows in their scope need no receiver.
participant_erasing = Signal()
