from mediation import SimulationConfig, evaluate, simulate
from mediation.llm import build_client
from mediation.scenarios import Scenario


def party(name, brief, day, venue):
    points = {
        "day": dict(zip(("friday", "saturday"), day, strict=True)),
        "venue": dict(zip(("hall", "park"), venue, strict=True)),
    }
    return {"id": name.lower(), "name": name, "brief": brief, "points": points, "walk_away": 3}


# As small as a talk can be and still hold a trade, since a CPU takes a minute for each call.
FAIR = {
    "slug": "fair",
    "title": "The street fair",
    "topics": [
        {"id": "day", "name": "Day", "options": {"friday": "Friday", "saturday": "Saturday"}},
        {"id": "venue", "name": "Venue", "options": {"hall": "The hall", "park": "The park"}},
    ],
    "parties": [
        party("Shops", "You want Friday above all, and like the hall.", (7, 0), (2, 0)),
        party("Families", "You want the park above all, and like Saturday.", (0, 2), (0, 7)),
    ],
}


def test_a_run_with_the_model_in_every_role_completes(real_model, tmp_path):
    client = build_client(real_model.freeze().endpoint)
    config = SimulationConfig(
        scenario=Scenario(**FAIR),
        human_client=client,
        mediator_client=client,
        mediator_kind="generic",
        max_turns=4,
        num_thoughts=1,
    )
    run = evaluate(simulate(config), client, workers=1)
    (tmp_path / "run.json").write_text(run.model_dump_json(indent=1))
    for turn in run.conversation:
        print(f"{turn.speaker}: {turn.text} {turn.positions} {turn.package} {turn.vote}")
    print(run.outcome, run.failures)
    assert (run.status, len(run.conversation)) == ("complete", 4)
    assert run.judgments[0].pairs and not run.judgments[0].failed
