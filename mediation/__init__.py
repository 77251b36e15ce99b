"""Mediated multi-party negotiation. The names below need no Django set-up."""

import importlib
from typing import Any

# Django imports this package at every start, so each name loads on first use.
_MODULES = {
    "Decision": "mediators",
    "Mediator": "mediators",
    "Run": "runs.record",
    "SimulationConfig": "simulation.config",
    "Utterance": "conversation",
    "compare": "comparison.report",
    "evaluate": "runner",
    "fork": "runner",
    "load_runs": "runs.files",
    "load_scenario": "scenarios",
    "run_and_evaluate": "runner",
    "save_run": "runs.files",
    "simulate": "runner",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
