"""The Bayesian Adaptive Mixed-type Bilateral ODRL-policy Negotiator."""

from dataclasses import asdict, dataclass, replace
from random import Random
from typing import Any, Self

from odrl.bargaining.alignment import with_duties_like
from odrl.bargaining.beliefs import restore_belief, save_belief
from odrl.bargaining.bidding import Bidder
from odrl.bargaining.documents import NegotiationInfeasible, retyped
from odrl.bargaining.issues import Terms, laid_out, rules_of, terms_of
from odrl.bargaining.pacing import concession_at, share_of_turns
from odrl.bargaining.parameters import Parameters
from odrl.bargaining.repair import Guard
from odrl.bargaining.signals import Signals, signals
from odrl.bargaining.stance import Stance
from odrl.checking import Reading, Role, is_lawful, limits_of, violations
from odrl.checking.violations import ROLES
from odrl.policies.files import naming, refuse_typos
from odrl.policies.limits import bargainable, checkable
from odrl.policies.model import Document, Policy
from odrl.policies.reader import read_policy
from odrl.policies.writer import write_policy

STATE_VERSION = 2

_LEAST_PROGRESS = 0.01


@dataclass
class _Progress:
    round: int = 0
    concession: float = 0.0
    lowest_cost: float | None = None
    discoveries: int = 0
    rounds_without_progress: int = 0
    last_offers_made: int = 0
    lowest_ask: float = 1.0


class Bambon:
    """Negotiates an ODRL policy, and neither offers nor signs one that breaks its hard policy.

    The provider's role is "assigner" and the consumer's is "assignee". With no role, Bambon signs only
    what is lawful in both. `Parameters` explains the other arguments.
    """

    def __init__(
        self,
        name: str,
        init_offer: Document | Policy,
        hard_policy: Document | Policy | None = None,
        *,
        role: Role | None = None,
        reading: Reading = "strict",
        seed: int | None = 0,
        lr: float = Parameters.lr,
        inertia: float = Parameters.inertia,
        tau_in: float = Parameters.tau_in,
        tau_out: float = Parameters.tau_out,
        max_set_k: int = Parameters.max_set_k,
        jaccard_snap_threshold: float = Parameters.jaccard_snap_threshold,
        no_agreement_until: int = Parameters.no_agreement_until,
        max_rounds: int = Parameters.max_rounds,
        hopeless_window: int = Parameters.hopeless_window,
        hopeless_patience: int = Parameters.hopeless_patience,
    ) -> None:
        self.name, self.role, self.reading, self.seed = name, role, reading, seed
        self.parameters = Parameters(
            lr=lr,
            inertia=inertia,
            tau_in=tau_in,
            tau_out=tau_out,
            max_set_k=max_set_k,
            jaccard_snap_threshold=jaccard_snap_threshold,
            no_agreement_until=no_agreement_until,
            max_rounds=max_rounds,
            hopeless_window=hopeless_window,
            hopeless_patience=hopeless_patience,
        )
        self._guard = Guard(limits_of(hard_policy, role, reading))
        with naming("hard_policy"):
            self._hard = refuse_typos(checkable(self._guard.limits[0].hard))
        with naming("init_offer"):
            self._written = refuse_typos(bargainable(read_policy(init_offer)))
        if not self._written.rules:
            raise ValueError("init_offer has no rules. Give the policy that this side opens with.")
        opening = laid_out(self._written)
        # A repair would strike these from the opening, and they may be all that protects this side.
        self._unchecked = [
            each for each in violations(opening, self._guard.limits) if each.cause in ("unknown", "unseen")
        ]
        self._stance = Stance(self._guard.repair(opening) or opening, self._hard, role, reading)
        self._bidder = Bidder(self._stance, self._guard, self.parameters)
        self._progress = _Progress()
        self._last_bid: Policy | None = None

    def opening_offer(self) -> Document:
        """The offer for a first move: `init_offer`, repaired if it breaks the hard policy."""
        return self._send(self._written if self._guard.allows(self._written) else self._stance.opening)

    def observe(
        self, offer: Document | Policy, rounds_left: int | None = None
    ) -> tuple[Signals | None, Document]:
        """Answers an offer: (None, a counter-offer), or (signals, that very offer as an `odrl:Agreement`).

        `rounds_left` is how many more turns this side has after this one, where there is a deadline.
        Bambon then paces itself by it and stays to the end. Without it, Bambon raises
        `NegotiationInfeasible` past `max_rounds`, or when the rival has long come no closer.
        """
        with naming("offer"):
            written = bargainable(read_policy(offer))
            theirs = self._in_our_form(laid_out(written))
            conformed = self._stance.conform(theirs)
            is_acceptable = self._is_acceptable(written, theirs, conformed)
        anchors = self._bidder.anchors(self._last_bid or self._stance.opening)
        if is_acceptable and written.type == "Agreement" and self._repeats_last_bid(theirs):
            return self._signals(theirs, anchors), retyped(offer, written, "Agreement")

        progress = self._progress
        if rounds_left is None and progress.round >= self.parameters.max_rounds:
            raise self._infeasible(f"no agreement in {self.parameters.max_rounds} rounds", written)
        progress.round += 1
        self._bidder.learn(conformed, anchors)
        cost = self._bidder.cost(theirs, anchors)
        hopeless_rounds = self._hopeless_rounds(cost, is_acceptable) if rounds_left is None else 0
        if hopeless_rounds > self.parameters.hopeless_patience:
            raise self._infeasible(
                f"the rival came no closer in {progress.rounds_without_progress} rounds", written
            )
        self._concede(self._share_due(rounds_left))

        bid = self._next_bid(conformed, anchors, rounds_left)
        is_last_chance = rounds_left <= 1 if rounds_left is not None else progress.concession >= 1
        if is_acceptable and (is_last_chance or cost <= self._bidder.cost(bid, anchors) + 1e-9):
            if progress.round >= self.parameters.no_agreement_until or (
                rounds_left is not None and is_last_chance
            ):
                return self._signals(theirs, anchors), retyped(offer, written, "Agreement")
            return None, self._send(written)
        return None, self._send(self._in_rivals_form(bid, written))

    def to_state(self) -> dict[str, Any]:
        """All that `from_state` needs to carry on, as JSON values. It includes the hard policy."""
        return {
            "version": STATE_VERSION,
            "name": self.name,
            "role": self.role,
            "reading": self.reading,
            "seed": self.seed,
            "parameters": asdict(self.parameters),
            "init_offer": write_policy(self._written),
            "hard_policy": write_policy(self._hard),
            "progress": asdict(self._progress),
            "beliefs": {name: save_belief(belief) for name, belief in self._bidder.beliefs.items()},
            "last_bid": self._last_bid and write_policy(self._last_bid),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        if state.get("version") not in (1, STATE_VERSION):
            raise ValueError(
                f"The state has version {state.get('version')!r}, and the newest known is {STATE_VERSION}."
            )
        settings = {
            key: state[key] for key in ("name", "init_offer", "hard_policy", "role", "reading", "seed")
        }
        agent = cls(**settings, **state["parameters"])
        agent._progress = replace(agent._progress, **state["progress"])
        agent._bidder.beliefs = {name: restore_belief(saved) for name, saved in state["beliefs"].items()}
        agent._last_bid = state["last_bid"] and read_policy(state["last_bid"])
        return agent

    def _is_acceptable(self, written: Policy, theirs: Policy, conformed: Policy) -> bool:
        is_lawful_deal = (
            not self._unchecked and self._guard.allows(written) and conformed == theirs and bool(theirs.rules)
        )
        return is_lawful_deal and (_grants_something(theirs) or not _grants_something(self._written))

    def _repeats_last_bid(self, theirs: Policy) -> bool:
        last = self._last_bid or laid_out(self._written)
        return (theirs.rules, theirs.shared.relations) == (last.rules, last.shared.relations)

    def _hopeless_rounds(self, cost: float, is_acceptable: bool) -> int:
        progress = self._progress
        discoveries = self._bidder.discoveries()
        came_closer = progress.lowest_cost is None or cost < progress.lowest_cost - _LEAST_PROGRESS
        if came_closer:
            progress.lowest_cost = cost
        if came_closer or is_acceptable or discoveries > progress.discoveries:
            progress.rounds_without_progress = 0
        else:
            progress.rounds_without_progress += 1
        progress.discoveries = discoveries
        return max(0, progress.rounds_without_progress + 1 - self.parameters.hopeless_window)

    def _in_our_form(self, offer: Policy) -> Policy:
        return with_duties_like(offer, self._stance.opening)

    def _in_rivals_form(self, bid: Policy, offer: Policy) -> Policy:
        """An assigner may need a payment to be an obligation. To an assignee, it is the same price."""
        restated = with_duties_like(bid, laid_out(offer)) if self.role == "assignee" else bid
        return restated if restated is bid or self._guard.allows(restated) else bid

    def _share_due(self, rounds_left: int | None) -> float:
        return share_of_turns(self._progress.round, rounds_left, self.parameters)

    def _concede(self, due: float) -> None:
        progress, inertia = self._progress, self.parameters.inertia
        eased = inertia * progress.concession + (1 - inertia) * due
        progress.concession = 1.0 if due >= 1 else max(progress.concession, eased)

    def _next_bid(self, conformed: Policy, anchors: Terms, rounds_left: int | None) -> Policy:
        progress, bidder = self._progress, self._bidder
        ask = bidder.ask(conformed, anchors)
        progress.lowest_ask = min(ask, progress.lowest_ask) if self.parameters.lr else ask
        bid = None
        if progress.concession >= 1:
            if progress.last_offers_made:
                settled = bidder.settled_only(conformed) if rounds_left == 0 else None
                bid = settled or self._last_offer(conformed, anchors, progress.last_offers_made - 1)
            progress.last_offers_made += 1
        rng = Random(f"{self.seed}/{progress.round}")
        bid = bid or bidder.bid(
            conformed, anchors, concession_at(progress.concession), progress.lowest_ask, rng
        )
        return bid or self._last_bid or self._stance.opening

    def _last_offer(self, conformed: Policy, anchors: Terms, made: int) -> Policy | None:
        """Once all is conceded, the rival's best offer takes turns with its own last one, made lawful."""
        bidder = self._bidder
        if made % 2 == 0:
            return bidder.last_offer(conformed, anchors)
        if _grants_something(conformed) != _grants_something(self._written):
            return None
        return (bidder.settled_only(conformed) if made % 4 == 3 else None) or self._guard.repair(conformed)

    def _send(self, bid: Policy) -> Document:
        """Writes a bid, and checks it as the rival will read it."""
        if self._unchecked:
            raise NegotiationInfeasible(
                f"{self.name}'s opening breaks its own hard policy: {self._unchecked[0]}"
            )
        for candidate in (bid, self._stance.opening):
            signed = self._stance.signed(candidate)
            document = write_policy(signed)
            sent = read_policy(document)
            if self._guard.allows(sent):
                self._last_bid = self._in_our_form(laid_out(sent))
                return document
        breach = violations(sent, self._guard.limits)[0]
        hint = " Give Bambon a role, since with none it must be lawful in both." if self.role is None else ""
        raise NegotiationInfeasible(
            f"{self.name} found no offer that its own hard policy allows: {breach}{hint}"
        )

    def _signals(self, agreed: Policy, anchors: Terms) -> Signals:
        ours = terms_of(self._last_bid or self._stance.opening, self._stance.terms)
        distances = self._bidder.distances(ours, terms_of(agreed, self._stance.terms), anchors)
        return signals(list(rules_of(agreed)), distances)

    def _infeasible(self, cause: str, offer: Policy) -> NegotiationInfeasible:
        theirs = self._in_our_form(laid_out(offer))
        if breaches := violations(offer, self._guard.limits):
            obstacle = f"Its last offer breaks the hard policy. {breaches[0]}"
        elif self._stance.conform(theirs) != theirs:
            obstacle = (
                "Its last offer has a rule that was not asked for, or differs in a term that must match."
            )
        else:
            obstacle = "Its last offer was lawful, but not accepted in time."
        for role in ROLES if self.role is None else ():
            stance = Stance(laid_out(self._written), self._hard, role, self.reading)
            if (
                is_lawful(offer, limits_of(self._hard, role, self.reading))
                and stance.conform(theirs) == theirs
            ):
                obstacle += (
                    f' With role="{role}" it could be accepted. Give Bambon a role: with none, it signs only'
                    " what is lawful in both."
                )
                break
        return NegotiationInfeasible(f"{self.name} withdraws: {cause}. {obstacle}")


def _grants_something(policy: Policy) -> bool:
    return any(rule.kind == "permission" for rule in policy.rules)
