"""Celery's side of the work: its tasks, and starting it."""
