"""People see a utility of 0.625 as 62.5 points. Records and models keep the utility."""

POINTS_PER_UTILITY = 100


def points(utility: float) -> str:
    # Adding zero turns a negative zero into a plain one.
    return f"{round(utility * POINTS_PER_UTILITY, 1) + 0:.1f}".removesuffix(".0")
