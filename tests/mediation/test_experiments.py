import json
import threading
from collections import Counter
from decimal import Decimal

import pytest
from django.db import connection

from mediation import Mediator, SimulationConfig, archive, run_and_evaluate
from mediation.comparison.report import compare
from mediation.errors import InputError
from mediation.experiments import actions, jobs
from mediation.experiments.estimate import estimate
from mediation.experiments.plan import plan_of
from mediation.models import SavedReply, StoredRun, StoredScenario
from mediation.runs.files import read_runs
from mediation.scenarios import Scenario
from parley.batches import actions as batches
from parley.jobs.actions import sweep
from parley.jobs.running import run_due_jobs
from parley.llm.models import Budget, LLMCall
from parley.people.models import Ownership
from parley.people.scopes import erase_scope
from tests.fake_provider import Answer, FakeProvider
from tests.mediation.fake_model import FakeModel, answer, task_of
from tests.servers import wait_for

with_threads = pytest.mark.django_db(transaction=True)


class Broken(Mediator):
    def decide(self, talk, rng):
        raise KeyError("oops")


@pytest.fixture
def with_models(design, language_model, provider):
    """One short run, with the fake provider in every role."""
    provider.respond = answer
    roles = dict.fromkeys(("party_model", "mediator_model", "judge_model"), language_model)
    return lambda **fields: design(**{"mediators": ["social"], "repeats": 1, "max_turns": 3} | roles | fields)


def settle(experiment):
    sweep()
    run_due_jobs()
    experiment.refresh_from_db()
    return experiment.status


def play(experiment):
    actions.start(experiment.pk)
    return settle(experiment)


def repeats_in(requests):
    """Requests that were sent before, but for the judge's: it may be asked the same about two turns."""
    bodies = Counter(json.dumps(body) for body in requests if task_of(body["messages"]) != "agreement")
    return bodies.total() - len(bodies)


def test_an_experiment_in_slices_plays_the_runs_that_the_library_does(design, office_move, monkeypatch):
    monkeypatch.setattr(jobs, "SLICE_SECONDS", 0)
    experiment = design(first_seed=7)
    assert play(experiment) == "finished"
    runs = [trial.run.read() for trial in experiment.trials.all()]
    configs = [
        SimulationConfig(
            scenario=Scenario(**office_move), mediator_kind=kind, difficulty="hard", max_turns=8, seed=seed
        )
        for seed in (7, 8)
        for kind in ("none", "social")
    ]
    assert runs == [run_and_evaluate(config) for config in configs]


def test_an_edit_after_the_start_does_not_reach_the_runs(design, office_move):
    experiment = design()
    actions.start(experiment.pk)
    experiment.scenarios.update(**StoredScenario.fields_from(Scenario(**office_move | {"title": "Changed"})))
    settle(experiment)
    assert {run.title for run in experiment.runs.all()} == {"Two teams move office"}


def test_an_edit_after_the_estimate_refuses_the_start(design, office_move):
    experiment = design()
    seen = plan_of(experiment).digest
    experiment.scenarios.update(**StoredScenario.fields_from(Scenario(**office_move | {"title": "Changed"})))
    with pytest.raises(InputError, match="changed since the estimate"):
        actions.start(experiment.pk, seen)


def test_a_mediator_that_raises_fails_its_own_runs_only(design, settings, monkeypatch):
    monkeypatch.setattr(jobs.RuleBasedTrial, "max_attempts", 1)
    settings.PARLEY_MEDIATORS = {"broken": f"{__name__}.Broken"}
    experiment = design(mediators=["none", "broken"], repeats=1)
    assert play(experiment) == "finished"
    assert [(t.status, t.error) for t in experiment.trials.all()] == [
        ("done", ""),
        ("failed", "KeyError: 'oops'"),
    ]


def test_a_fork_plays_both_branches_for_each_seed(design, researcher):
    play(design(mediators=["placebo"], repeats=1, max_turns=24))
    stored = StoredRun.objects.get()
    turn = stored.read().trajectory.mediator_turns[0]
    fork = actions.draft_fork(stored, turn, researcher.pk)
    assert play(fork) == "finished"
    assert Counter(fork.runs.values_list("arm", "turns")) == {("with it", 24): 10, ("without it", 23): 10}
    assert all(
        run.read().conversation[: turn - 1] == stored.read().conversation[: turn - 1]
        for run in fork.runs.all()
    )


@with_threads
def test_the_estimate_is_near_what_is_then_spent(with_models, provider):
    experiment = with_models(mediators=["none"], max_turns=6)
    total = estimate(plan_of(experiment))[-1]
    assert play(experiment) == "finished"
    assert len(provider.requests) == pytest.approx(total.calls, rel=0.1)
    assert total.cost == Decimal(total.tokens + 100 * total.calls) / 1_000_000
    assert not SavedReply.objects.exists()


@with_threads
def test_it_stops_within_its_budget_and_resumes_under_a_larger_one(with_models, provider):
    experiment = with_models(max_tokens=5500)
    assert play(experiment) == "stopped"
    assert "cap of 5,500 tokens for the experiment" in experiment.stop_reason
    assert 0 < Budget.objects.get(scope=experiment.scope).used_tokens <= 5500
    actions.resume(experiment.pk, Decimal(1), None)
    assert settle(experiment) == "finished"
    assert repeats_in(provider.requests) == 0
    assert experiment.runs.get().read().failures == []


@with_threads
def test_cancelling_starts_no_more_calls_and_resuming_repeats_none(with_models, provider):
    experiment = with_models(mediators=["none"])

    def cancel_at_the_first_speech(body):
        if task_of(body["messages"]) == "speak":
            provider.respond = answer
            batches.stop(type(experiment), experiment.pk, "Cancelled.")
            connection.close()
        return answer(body)

    provider.respond = cancel_at_the_first_speech
    assert play(experiment) == "stopped"
    assert task_of(provider.requests[-1]["messages"]) == "speak"
    actions.resume(experiment.pk, Decimal(1), None)
    assert settle(experiment) == "finished"
    assert repeats_in(provider.requests) == 0


@with_threads
def test_a_run_that_failed_in_an_outage_goes_on_after_it(with_models, provider):
    experiment = with_models(mediators=["none"])
    provider.script(Answer("Down.", status=503))
    assert play(experiment) == "finished"
    assert "No party could speak" in experiment.trials.get().error
    provider.respond = answer
    actions.resume(experiment.pk, Decimal(1), None)
    settle(experiment)
    assert (experiment.trials.get().status, experiment.runs.get().turns) == ("done", 3)


def failing(task):
    return lambda body: Answer("Down.", status=503) if task_of(body["messages"]) == task else answer(body)


def resumed(experiment, provider):
    provider.respond = answer
    actions.resume(experiment.pk, Decimal(1), None)
    settle(experiment)
    return experiment.trials.get().status, experiment.runs.get().read()


@with_threads
@pytest.mark.parametrize(
    ("task", "cause"), [("diagnose", "mediator's calls failed"), ("vote", "vote is missing")]
)
def test_a_run_without_its_mediator_or_its_vote_fails_and_is_played_again(with_models, provider, task, cause):
    experiment = with_models(judge_model=None, max_turns=4)
    provider.respond = failing(task)
    play(experiment)
    assert cause in experiment.trials.get().error
    status, run = resumed(experiment, provider)
    assert (status, run.failures, run.outcome.agreement) == ("done", [], True)


@with_threads
def test_a_call_that_fails_after_cancelling_is_made_again(with_models, provider):
    experiment = with_models(mediators=["none"], judge_model=None, max_turns=4)

    def cancel_at_the_vote(body):
        if task_of(body["messages"]) == "vote":
            batches.stop(type(experiment), experiment.pk, "Cancelled.")
            connection.close()
        return failing("vote")(body)

    provider.respond = cancel_at_the_vote
    assert play(experiment) == "stopped"
    assert resumed(experiment, provider)[1].outcome.agreement is True


@with_threads
def test_resuming_takes_up_a_corrected_key_variable_and_nothing_else(
    with_models, provider, language_model, monkeypatch
):
    monkeypatch.setenv("LAB_KEY", "secret")
    language_model.api_key_env = "LAB_KYE"
    language_model.save()
    experiment = with_models(mediators=["none"], judge_model=None, max_turns=1)
    assert play(experiment) == "stopped"
    language_model.api_key_env, language_model.timeout = "LAB_KEY", 7
    language_model.save()
    assert resumed(experiment, provider)[0] == "done"
    assert plan_of(experiment).models["parties"].timeout != 7


@with_threads
def test_the_same_model_on_another_server_is_another_judge(with_models, provider, language_model, researcher):
    play(with_models(mediators=["none"], party_model=None, max_turns=2))
    with FakeProvider() as other:
        other.respond = answer
        language_model.pk, language_model.name, language_model.api_base = None, "Other", other.api_base()
        language_model.save()
        judging = actions.draft_judging([StoredRun.objects.get().pk], researcher.pk)
        judging.judge_model = language_model
        judging.save()
        assert play(judging) == "finished"
        assert len(other.requests) == len(provider.requests)
    assert len(StoredRun.objects.get().observations) == 2


@with_threads
def test_erasing_a_transcript_erases_the_calls_that_judged_it(provider, language_model, researcher):
    provider.respond = answer
    runs = read_runs(b"speaker,text\nA,ZEBRA-7\nB,Hello\n", "talk.csv", ["Rent"])
    [stored] = archive.store_runs(runs, Ownership(researcher.pk, "study:1"))
    judging = actions.draft_judging([stored.pk], researcher.pk)
    with pytest.raises(InputError, match="cannot read free text"):
        actions.start(judging.pk)
    judging.judge_model = language_model
    judging.save()
    assert play(judging) == "finished"
    assert list(StoredRun.objects.get().observations) == ["openai/gpt-4o-mini"]
    assert "ZEBRA-7" in str(list(LLMCall.objects.values("sent")))
    erase_scope("study:1")
    assert not LLMCall.objects.exists()


@pytest.mark.services
def test_a_killed_worker_resumes_and_repeats_only_the_call_in_flight(
    idle_server, with_models, provider, office_move
):
    experiment = with_models(mediators=["none"], max_turns=4)
    is_in_flight, is_dead = threading.Event(), threading.Event()

    def hang_at_the_third_speech(body):
        speeches = sum(task_of(sent["messages"]) == "speak" for sent in provider.requests)
        if speeches == 3 and not is_in_flight.is_set():
            is_in_flight.set()
            is_dead.wait(120)
        return answer(body)

    provider.respond = hang_at_the_third_speech
    actions.start(experiment.pk)
    idle_server.start()
    assert is_in_flight.wait(120)
    idle_server.kill()
    is_dead.set()
    assert (experiment.runs.get().turns, SavedReply.objects.count()) == (2, 2)
    # This process is the next worker, once the dead one's lease has ended.
    wait_for(lambda: settle(experiment) == "finished")
    assert repeats_in(provider.requests) == 1
    model = FakeModel(name="openai/gpt-4o-mini").client
    config = SimulationConfig(
        scenario=Scenario(**office_move),
        human_client=model,
        mediator_kind="none",
        difficulty="hard",
        max_turns=4,
    )
    unbroken = run_and_evaluate(config, model)
    unbroken.judgments[0].server = f"127.0.0.1:{provider.server_port}"
    assert experiment.runs.get().read() == unbroken


@with_threads
def test_models_in_every_role_are_no_stand_ins_for_having_a_placebo(with_models):
    experiment = with_models(mediators=["placebo", "social"], max_turns=2)
    assert play(experiment) == "finished"
    assert compare(row.read() for row in experiment.runs.all()).notice is None
