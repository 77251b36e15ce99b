"""The turn loop, and forks of it."""
