"""Bots take a study on the production stack while its parts fail. docs/faults.md explains it."""
