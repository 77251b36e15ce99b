import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 10_000
ALLOCATIONS_WHILE_LOADING = 100_000


def collect_rarely() -> None:
    """For starting, migrating and commands, of whose time Python's default spends a quarter on collecting."""
    gc.set_threshold(ALLOCATIONS_WHILE_LOADING)


def tune_garbage_collector() -> None:
    """Call it once a server has loaded its code, which a full collection would walk while everyone waits."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
