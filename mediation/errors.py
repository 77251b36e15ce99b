class InputError(ValueError):
    """An argument or a transcript cannot be used. The text names the thing, the cause and the remedy."""
