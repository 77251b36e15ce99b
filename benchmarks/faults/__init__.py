"""Bots take a study on the production stack while its parts fail. docs/operating/faults.md explains it."""
