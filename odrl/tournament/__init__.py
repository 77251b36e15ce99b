"""The ODRL tournament: certified corpora, encounters and the report. Needs no Django set-up."""


class TournamentError(ValueError):
    """Bad input to a tournament. The message names the thing, the cause and the remedy."""
