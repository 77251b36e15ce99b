"""Keeps every admin form from acting twice, or on rows that have changed since it showed them."""
