"""Bambon, and the parts that it shares with the veto shim: issues, repair and feasibility."""
