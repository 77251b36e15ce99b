"""Comparing mediators over many runs: estimates beforehand, and paired statistics and figures afterwards."""
