"""An experiment's report, as a page and as files."""

import io
import zipfile
from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse

from mediation.admin.pages import PagedAdmin, download
from mediation.comparison.measures import MEASURES, Observation
from mediation.comparison.report import Report, report_on
from mediation.comparison.tables import report_csv, runs_csv
from mediation.errors import InputError
from mediation.experiments.plan import plan_of
from mediation.models import Experiment, StoredRun, Trial
from mediation.runs.files import run_as_json

FIGURES = ("differences", "consensus")
FIGURE_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
CSV = "text/csv; charset=utf-8"


@dataclass(frozen=True)
class Selection:
    """The finished runs that a request asks for, by id, and what else it could have asked for."""

    observations: dict[int, Observation]
    choices: dict[str, list[str]]
    chosen: dict[str, str]

    def report(self) -> Report:
        return report_on(list(self.observations.values()), self.chosen["baseline"] or None)


def runs_of(experiment: Experiment) -> QuerySet[StoredRun]:
    return StoredRun.objects.filter(trials__experiment=experiment).order_by("trials__position")


def select(request: HttpRequest, experiment: Experiment) -> Selection:
    done = experiment.trials.filter(status=Trial.Status.DONE)
    rows = dict(done.values_list("run_id", "run__observations"))
    chosen = {name: request.GET.get(name, "") for name in ("baseline", "judge", "scenario", "difficulty")}
    judge = chosen["judge"] = chosen["judge"] or (plan_of(experiment).name_for("judge") if rows else "")
    found = {pk: Observation(**by_judge[judge]) for pk, by_judge in rows.items() if judge in by_judge}
    choices = {
        "baseline": list(dict.fromkeys(seen.arm for seen in found.values())),
        "judge": sorted({name for by_judge in rows.values() for name in by_judge}),
        "scenario": sorted({seen.scenario for seen in found.values()}),
        "difficulty": list(dict.fromkeys(seen.difficulty for seen in found.values() if seen.difficulty)),
    }
    wanted = {
        pk: seen
        for pk, seen in found.items()
        if chosen["scenario"] in ("", seen.scenario) and chosen["difficulty"] in ("", seen.difficulty)
    }
    return Selection(wanted, choices, chosen)


class ReportPages(PagedAdmin):
    pages = {"report/": "report", "report/<slug:name>.<slug:file_type>": "report_file"}

    def report(self, request: HttpRequest, experiment: Experiment) -> HttpResponse:
        selection = select(request, experiment)
        try:
            report = selection.report()
        except InputError as error:
            return self.page(request, "report", experiment, problem=str(error), selection=selection)
        seen = selection.observations.values()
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
            failures=[
                (
                    sum(o.failed_calls for o in seen if o.arm == arm),
                    sum(o.failed_judgments for o in seen if o.arm == arm),
                )
                for arm in report.arms
            ],
            left_out=experiment.trials.exclude(status=Trial.Status.DONE).count(),
            figures=FIGURES if len(report.arms) > 1 else FIGURES[1:],
            figure_types=list(FIGURE_TYPES),
        )

    def report_file(
        self, request: HttpRequest, experiment: Experiment, name: str, file_type: str
    ) -> HttpResponse:
        filename = f"experiment-{experiment.pk}-{name}.{file_type}"
        if (name, file_type) == ("runs", "zip"):
            return download(_archive(experiment), filename, "application/zip")
        selection = select(request, experiment)
        if (name, file_type) == ("runs", "csv"):
            return download(runs_csv(selection.observations), filename, CSV)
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


def _archive(experiment: Experiment) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for stored in runs_of(experiment).iterator(chunk_size=50):
            archive.writestr(f"run-{stored.pk}.json", run_as_json(stored.read()))
    return content.getvalue()
