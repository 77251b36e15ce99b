"""Judges, the consensus tracker, and the metrics."""
