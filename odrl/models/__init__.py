from odrl.models.tournaments import PlayedScenario, Tournament, TournamentFigure

__all__ = ["PlayedScenario", "Tournament", "TournamentFigure"]
