from odrl.admin.tournaments import TournamentAdmin

__all__ = ["TournamentAdmin"]
