"""Experiments: many runs on Celery, within a budget."""
