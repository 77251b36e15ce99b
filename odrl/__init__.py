"""ODRL policies: read them, check them against a hard policy, and negotiate them. Needs no Django set-up."""

from odrl.bargaining.bambon import Bambon
from odrl.bargaining.documents import NegotiationInfeasible
from odrl.bargaining.feasibility import Feasibility, find_lawful_deal
from odrl.bargaining.veto import HardPolicyVeto
from odrl.checking import count_hard_violations, explain_hard_violations
from odrl.outcomes.space import LawfulGrid, ODRLOutcomeSpace
from odrl.policies.model import Policy, PolicyError
from odrl.policies.reader import read_policies, read_policy
from odrl.policies.sentences import describe_policy
from odrl.policies.writer import write_policy
from odrl.scenarios import Scenario, bundled_scenarios, load_scenario

__all__ = [
    "Bambon",
    "Feasibility",
    "HardPolicyVeto",
    "LawfulGrid",
    "NegotiationInfeasible",
    "ODRLOutcomeSpace",
    "Policy",
    "PolicyError",
    "Scenario",
    "bundled_scenarios",
    "count_hard_violations",
    "describe_policy",
    "explain_hard_violations",
    "find_lawful_deal",
    "load_scenario",
    "read_policies",
    "read_policy",
    "write_policy",
]
