from django.dispatch import Signal

# Sent once by `parley serve`, before it listens and before its embedded worker starts.
server_starting = Signal()

# Sent once in a background thread of each worker, with `queues`, for imports that take seconds.
worker_warming = Signal()
