"""How a class's pairs did, for the projector. It shows both sides' payoffs."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from statistics import correlation
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import TruncDate
from django.utils.translation import gettext as _

from negotiation.charts import MINE, THEIRS, Axis, Chart, Series
from negotiation.decisions import MoveKind
from negotiation.domains.base import Domain, Outcome
from negotiation.frontier_chart import frontier_chart
from negotiation.models import Session
from negotiation.points import POINTS_PER_UTILITY
from studies.lobby.models import Meeting
from studies.models import Study

Point = tuple[float, float]
MOST_TAGS_ON_A_POINT = 4


@dataclass
class Played:
    number: int
    # By role. Somebody who withdrew has none.
    names: dict[int, str]
    session: Session
    opener: int | None
    first_offer: Outcome | None

    @property
    def deal(self) -> Outcome | None:
        return self.session.offer if self.session.status == Session.Status.AGREED else None

    @property
    def point(self) -> Point:
        domain, deal = self.session.domain, self.deal
        first, second = (
            domain.utility(r, deal) if deal else domain.scenario.roles[r].reserved_value for r in (0, 1)
        )
        return first, second

    @property
    def figures(self) -> list[str]:
        return [self.session.domain.scale.figure(each) for each in (*self.point, sum(self.point))]

    @property
    def people(self) -> list[str | None]:
        """None for a seat that an agent had at the end."""
        seats = self.session.setup.seats
        return [None if seat.partner else self.names.get(role, "–") for role, seat in enumerate(seats)]


@dataclass
class Debrief:
    """The pairs of one round that had the same payoffs."""

    title: str
    domain: Domain
    pairs: list[Played]

    @property
    def deals(self) -> list[Played]:
        return [pair for pair in self.pairs if pair.deal]

    @property
    def payoffs(self) -> list[tuple[str, list[tuple[str, list[str]]]]]:
        """For each issue, each option with both roles' points. A typed number has its two ends."""
        domain, tables = self.domain, [self.domain.table(role) or [] for role in (0, 1)]
        return [
            (
                issue.name,
                [
                    (
                        domain.describe_value(issue, issue.values[place]),
                        [domain.scale.figure(side.weight * side.scores[place]) for side in sides],
                    )
                    for place in ([0, -1] if issue.span else range(len(issue.values)))
                ],
            )
            for issue, *sides in zip(domain.issues, *tables, strict=False)
        ]

    @property
    def no_deal(self) -> list[str]:
        return [self.domain.scale.figure(role.reserved_value) for role in self.domain.scenario.roles]

    @property
    def frontier(self) -> Chart | None:
        without = ((pair.point, pair) for pair in self.pairs if not pair.deal)
        series = [
            _tagged(_("Deals"), MINE, "circle", ((pair.point, pair) for pair in self.deals)),
            _tagged(_("No deal"), THEIRS, "diamond", without),
        ]
        if (chart := frontier_chart(self.domain, [each for each in series if each.points])) is None:
            return None
        # Only the corner above no deal, where the pairs are.
        frontier, reserved, *others = chart.series
        x_floor, y_floor = floor = reserved.points[1]
        low_x, low_y = map(min, zip(floor, *(pair.point for pair in self.pairs), strict=True))
        near = [(x, y) for x, y in frontier.points if x >= low_x and y >= low_y] or frontier.points
        xs, ys = zip(floor, *near, *(pair.point for pair in self.pairs), strict=True)
        x, y = self._axis(chart.x.title, xs), self._axis(chart.y.title, ys)
        corner = [(x_floor, y.ticks[-1][0]), floor, (x.ticks[-1][0], y_floor)]
        series = [frontier._replace(points=near), reserved._replace(points=corner), *others]
        return Chart(chart.description, x, y, series, chart.height)

    def _axis(self, title: str, values: Iterable[float], spell: Callable[[float], str] | None = None) -> Axis:
        """With round ticks. Without `spell`, the values are utilities."""
        from matplotlib.ticker import MaxNLocator

        unit, values = 1 if spell else POINTS_PER_UTILITY, list(values)
        low, high = unit * min(values), unit * max(values)
        ticks = MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(low, max(high, low + 1))
        return Axis(
            title, [(at / unit, (spell or self.domain.scale.figure)(at / unit)) for at in map(float, ticks)]
        )

    @property
    def anchoring(self) -> Chart | None:
        """In the price where that is the one issue, and otherwise in the first role's points."""
        domain, roles = self.domain, self.domain.scenario.roles
        span = domain.issues[0].span if len(domain.issues) == 1 else None

        def measure(offer: Outcome | None) -> float:
            assert offer is not None
            return offer[domain.issues[0].name] if span else domain.utility(0, offer)

        placed = [((measure(p.first_offer), measure(p.deal)), p) for p in self.deals if p.first_offer]
        if not placed:
            return None
        unit = domain.issues[0].name if span else _("Points for %s") % roles[0].name
        series = [
            _tagged(
                _("%s opened") % roles[role].name, colour, mark, (e for e in placed if e[1].opener == role)
            )
            for role, (colour, mark) in enumerate([(MINE, "circle"), (THEIRS, "diamond")])
        ]
        xs, ys = zip(*(point for point, _pair in placed), strict=True)
        x = self._axis(f"{_('First offer')}: {unit}", xs, span.words if span else None)
        y = self._axis(f"{_('Final deal')}: {unit}", ys, span.words if span else None)
        # Pooled, it would mostly tell who opened.
        description = " ".join(
            _correlation(roles[role].name, [point for point, pair in placed if pair.opener == role])
            for role in (0, 1)
        )
        return Chart(
            description.strip() or y.title, x, y, [each for each in series if each.points], height=290
        )


def _correlation(opener: str, points: list[Point]) -> str:
    if len(points) < 3 or any(len(set(values)) == 1 for values in zip(*points, strict=True)):
        return ""
    r = correlation([x for x, _y in points], [y for _x, y in points])
    return f"{_('%s opened') % opener}: r = {r:.2f}, n = {len(points)}."


def _tagged(label: str, colour: str, mark: str, placed: Iterable[tuple[Point, Played]]) -> Series:
    """Pairs on one point share a tag."""
    numbers = defaultdict(list)
    for (x, y), pair in placed:
        numbers[round(x, 9), round(y, 9)].append(str(pair.number))
    most = MOST_TAGS_ON_A_POINT
    tags = [", ".join(each[:most]) + "…" * (len(each) > most) for each in numbers.values()]
    return Series(label, colour, list(numbers), mark, "", tags)


def meetings_of(study: Study, *, tests: bool) -> QuerySet[Any]:
    theirs = Meeting.objects.filter(group__tickets__participant__in=study.participants.filter(is_test=tests))
    return Meeting.objects.filter(pk__in=theirs, session__isnull=False).annotate(
        day=TruncDate("group__formed_at")
    )


def debriefs_of(meetings: QuerySet[Any], day: date) -> list[Debrief]:
    """In the order played, without rounds that are running or were stopped."""
    rounds: dict[Any, Debrief] = {}
    rows = (
        meetings.filter(day=day)
        .select_related("session")
        .prefetch_related("seatings__ticket__participant", "group__lobby__version")
    )
    for meeting in rows.order_by("pk"):
        session = meeting.session
        if session.is_running or session.is_interrupted:
            continue
        key = (meeting.step_name, meeting.number, session.setup.scenario.model_dump_json(exclude={"draw"}))
        debrief = rounds.setdefault(key, Debrief(meeting.step.title, session.domain, []))
        names = {seating.role: seating.ticket.known_as for seating in meeting.seatings.all()}
        first = session.moves.filter(kind=MoveKind.OFFER).values_list("role", "offer").first()
        debrief.pairs.append(Played(len(debrief.pairs) + 1, names, session, *(first or (None, None))))
    return list(rounds.values())
