"""An experiment's report, as a page and as files."""

import io
import zipfile
from dataclasses import dataclass, replace

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.text import slugify

from mediation.comparison.measures import MEASURES, Observation, number_repeats, observe
from mediation.comparison.report import Report, report_on
from mediation.comparison.tables import FILTERS, report_csv, runs_csv
from mediation.errors import InputError
from mediation.experiments.plan import plan_of
from mediation.models import Experiment, StoredRun, Trial
from mediation.runs.files import run_as_json
from mediation.runs.record import PLACEBO
from parley.paged_admin import PagedAdmin, download

FIGURES = ("differences", "consensus")
FIGURE_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
CSV = "text/csv; charset=utf-8"


@dataclass(frozen=True)
class Selection:
    """The finished runs that a request asks for, by id, and what else it could have asked for."""

    observations: dict[int, Observation]
    choices: dict[str, list[str]]
    chosen: dict[str, str]
    left_out: int

    @property
    def filters(self) -> dict[str, str]:
        return {name: self.chosen[name] for name in FILTERS}

    def report(self) -> Report:
        report = report_on(list(self.observations.values()), self.chosen["baseline"] or None)
        return replace(report, left_out=self.left_out, filters=self.filters)

    def admits(self, scenario: str, difficulty: str | None) -> bool:
        return self.chosen["scenario"] in ("", scenario) and self.chosen["difficulty"] in ("", difficulty)


def runs_of(experiment: Experiment) -> QuerySet[StoredRun]:
    return StoredRun.objects.filter(trials__experiment=experiment).order_by("trials__position")


def select(request: HttpRequest, experiment: Experiment) -> Selection:
    done = experiment.trials.filter(status=Trial.Status.DONE)
    rows = dict(done.values_list("run_id", "run__observations"))
    chosen = {name: request.GET.get(name, "") for name in ("baseline", "judge", "scenario", "difficulty")}
    judge = chosen["judge"] = chosen["judge"] or (plan_of(experiment).name_for("judge") if rows else "")
    found = {pk: Observation(**by_judge[judge]) for pk, by_judge in rows.items() if judge in by_judge}
    # A stored row may be from a release that measured forks and placebos in another way.
    if experiment.kind == Experiment.Kind.FORK:
        found = {row.pk: observe(row.read(), judge) for row in runs_of(experiment).filter(pk__in=found)}
    for seen in found.values():
        seen.rule_based = [role for role in seen.rule_based if (role, seen.arm) != ("mediator", PLACEBO)]
    number_repeats(found.values())
    choices = {
        "baseline": list(dict.fromkeys(seen.arm for seen in found.values())),
        "judge": sorted({name for by_judge in rows.values() for name in by_judge}),
        "scenario": sorted({seen.scenario for seen in found.values()}),
        "difficulty": list(dict.fromkeys(seen.difficulty for seen in found.values() if seen.difficulty)),
    }
    selection = Selection({}, choices, chosen, experiment.trials.count() - len(found))
    return replace(
        selection,
        observations={pk: o for pk, o in found.items() if selection.admits(o.scenario, o.difficulty)},
    )


class ReportPages(PagedAdmin):
    pages = {"report/": "report", "report/<slug:name>.<slug:file_type>": "report_file"}

    def report(self, request: HttpRequest, experiment: Experiment) -> HttpResponse:
        selection = select(request, experiment)
        try:
            report = selection.report()
        except InputError as error:
            return self.page(request, "report", experiment, problem=str(error), selection=selection)
        chosen = selection.chosen | {"baseline": report.baseline}
        return self.page(
            request,
            "report",
            experiment,
            report=report,
            selection=selection,
            filters=[(name, selection.choices[name], value) for name, value in chosen.items()],
            rows=[
                (
                    about,
                    [(report.means[key].get(arm), report.differences[key].get(arm)) for arm in report.arms],
                )
                for key, about in MEASURES.items()
                if report.means[key]
            ],
            figures=FIGURES if len(report.arms) > 1 else FIGURES[1:],
            figure_types=list(FIGURE_TYPES),
        )

    def report_file(
        self, request: HttpRequest, experiment: Experiment, name: str, file_type: str
    ) -> HttpResponse:
        selection = select(request, experiment)
        narrowed = [
            slugify(selection.chosen[by]) for by in ("scenario", "difficulty") if selection.chosen[by]
        ]
        filename = "-".join(["experiment", str(experiment.pk), *narrowed, f"{name}.{file_type}"])
        if (name, file_type) == ("runs", "zip"):
            return download(_archive(experiment, selection), filename, "application/zip")
        if (name, file_type) == ("runs", "csv"):
            return download(runs_csv(selection.observations, selection.filters), filename, CSV)
        try:
            report = selection.report()
        except InputError as error:
            raise Http404(str(error)) from None
        if (name, file_type) == ("report", "csv"):
            return download(report_csv(report), filename, CSV)
        if name not in FIGURES or file_type not in FIGURE_TYPES:
            raise Http404
        from mediation.comparison.figures import draw

        figure = draw(name, report, list(selection.observations.values()), file_type)
        return download(figure, filename, FIGURE_TYPES[file_type])


def _archive(experiment: Experiment, selection: Selection) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for stored in runs_of(experiment).iterator(chunk_size=50):
            run = stored.read()
            if selection.admits(run.configuration.scenario, run.configuration.difficulty):
                archive.writestr(f"run-{stored.pk}.json", run_as_json(run))
    return content.getvalue()
