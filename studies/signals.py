"""Sent inside the transaction, under the participant's lock. A receiver writes rows and queues jobs only."""

from django.dispatch import Signal

# With `participant`, whose `exit_status` is set. It is sent again if they withdraw later.
participant_left = Signal()

# With `participant`, before their rows go. Rows in their scope need no receiver.
participant_erasing = Signal()
# With `participant` and `guest`, before that browser gets their seats. A receiver may raise `Refused`.
participant_moving = Signal()
