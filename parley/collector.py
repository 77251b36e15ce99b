import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 10_000


def tune_garbage_collector() -> None:
    """Call it once a server has loaded its code, which a full collection would walk while everyone waits."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
