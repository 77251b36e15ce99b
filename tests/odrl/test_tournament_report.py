import numpy as np
import pytest
from scipy import stats

from odrl.tournament import TournamentError
from odrl.tournament.figures import draw_figures
from odrl.tournament.inference import sign_flip_p
from odrl.tournament.report import report_tables
from odrl.tournament.results import Row, as_csv, gather_rows, read_rows, write_rows
from odrl.tournament.scores import seats_of, summary
from parley.analysis.intervals import margin


def row(scenario, provider, consumer, utilities=None, lawful=(False, False), **more):
    fields = {
        **{"corpus": "c", "scenario": scenario, "provider": provider, "consumer": consumer, "turns": 10},
        **{"status": "agreed" if utilities else "deadline", "culprit": "", "detail": "", "setup": "s0"},
        **dict(zip(("provider_utility", "consumer_utility"), utilities or (None, None), strict=True)),
        **dict(zip(("provider_lawful", "consumer_lawful"), lawful, strict=True)),
        **{"reading": "strict", "seed": 0, "feasible": True},
        **{"faithful_floors_leave_deal": scenario == 0, "low_floor_admits_breach": True},
    }
    return Row(**fields | more)


ROWS = [
    row(0, "A", "B", (0.8, 0.4), (True, False)),
    row(0, "A", "C", (0.6, 0.6), (False, True)),
    row(0, "B", "A", (0.5, 0.4), (True, True)),
    row(0, "C", "A"),
    row(1, "A", "B", (0.2, 0.9), (True, True), turns=30),
    row(1, "D", "B", status="crashed", culprit="provider", detail="KeyError: 1"),
]


def test_metrics_are_averaged_within_a_scenario_first():
    scores = summary(seats_of(ROWS))["c"]
    assert scores["A"] == pytest.approx(
        {
            "expected_utility": ((0.8 + 0 + 0.4 + 0.35) / 4 + 0.2) / 2,
            "lawful": (2 / 4 + 1) / 2,
            "agree": (3 / 4 + 1) / 2,
            "compliance": (2 / 3 + 1) / 2,
            "lawful_both": (1 / 4 + 1) / 2,
            "utility": (0.6 + 0.2) / 2,
            "nash": ((0.32 + 0.36 + 0.2) / 4 + 0.18) / 2,
            "fairness": ((0.6 + 1 + 0.9) / 3 + 0.3) / 2,
            "turns": 20,
        }
    )
    assert (scores["D"]["compliance"], scores["D"]["utility"]) == (1, None)


def test_the_headline_compares_agents_on_the_rivals_that_all_met():
    rows = [
        row(0, "A", "R", (0.8, 0.2), (True, True)),
        row(0, "R", "A", consumer_reserved_value=0.2),
        row(0, "B", "R", (0.9, 0.1), (False, True)),
        row(0, "A", "A", (0.1, 0.1), (True, True)),
        row(0, "B", "B"),
    ]
    headline = report_tables(seats_of(rows))[0]
    assert headline.rows == [
        ["A", "0.500", "0.500", "1.000", "1.000", "–", "–"],
        ["B", "0.000", "1.000", "0.000", "0.000", "0.500", "1.000"],
    ]


def test_rows_of_version_1_have_the_usual_reserved_value(tmp_path):
    lines = [line.rsplit(",", 2)[0] for line in as_csv(ROWS).decode().replace("\n2,", "\n1,").splitlines()]
    (tmp_path / "rows.csv").write_text("\n".join(lines))
    assert read_rows(tmp_path / "rows.csv") == [each.model_copy(update={"version": 1}) for each in ROWS]


def test_the_report_lists_the_floors_and_the_failures():
    *_, floors, failures = report_tables(seats_of(ROWS))
    assert floors.rows == [["c", "2", "50%", "100%"]]
    assert failures.rows == [["D", "crashed", "1", "KeyError: 1"]]


@pytest.mark.parametrize(("size", "tolerance"), [(12, 1e-12), (40, 0.01)])
def test_the_sign_flip_test_and_the_interval_agree_with_scipy(size, tolerance):
    differences = np.random.default_rng(3).normal(0.3, 1, size).round(1)
    expected = stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=20_000, random_state=0
    )
    assert 0.01 < expected.pvalue < 0.9
    assert sign_flip_p(differences) == pytest.approx(expected.pvalue, abs=tolerance)
    low, high = stats.ttest_1samp(differences, 0).confidence_interval()
    assert margin(differences) == pytest.approx((high - low) / 2)


def test_a_sweep_gets_a_figure_of_its_own():
    names = ["Bambon", "Bambon(lr=0)", "Bambon(lr=0.5)"]
    rows = [row(n, name, name, (0.5, 0.5), (True, True)) for name in names for n in range(2)]
    assert "sweep.png" in draw_figures(seats_of(rows))


@pytest.mark.parametrize(
    "resaved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace("0.", "0,"),
        lambda text: "My results\n\n" + text.replace("corpus", " Corpus", 1) + ",,,\n",
        lambda text: text + text.splitlines()[0],
    ],
)
def test_results_that_a_spreadsheet_saved_read_the_same(resaved, tmp_path):
    (tmp_path / "rows.csv").write_bytes(resaved(as_csv(ROWS).decode()).encode())
    assert read_rows(tmp_path / "rows.csv") == ROWS


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (lambda text: text.replace("0.8", "high"), "line 2: provider_utility"),
        (lambda text: text.replace("turns", "moves"), 'one column "turns"'),
        (lambda text: text.replace("\n2,", "\n3,"), "line 2: version"),
        (lambda text: text[:-30], "line 7"),
    ],
)
def test_damaged_results_name_the_place(damaged, message, tmp_path):
    (tmp_path / "rows.csv").write_text(damaged(as_csv(ROWS).decode()))
    with pytest.raises(TournamentError, match=message):
        read_rows(tmp_path / "rows.csv")


def test_an_encounter_counts_once_and_two_runs_do_not_mix(tmp_path):
    write_rows(tmp_path / "a.csv", ROWS)
    write_rows(tmp_path / "b.csv.gz", ROWS[:2])
    assert gather_rows([str(tmp_path)]) == ROWS
    write_rows(tmp_path / "c.csv", [row(5, "A", "B", reading="published")])
    with pytest.raises(TournamentError, match="more than one reading"):
        gather_rows([str(tmp_path)])
    write_rows(tmp_path / "c.csv", [row(0, "A", "B")])
    with pytest.raises(TournamentError, match="differ on c 0, A against B"):
        gather_rows([str(tmp_path)])
