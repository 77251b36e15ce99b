"""The fake's pages, on which a researcher plays the participants."""

from contextlib import suppress
from urllib.parse import urlsplit

from django.http import parse_cookie
from django.template.loader import render_to_string

from parley.people import guests
from studies.prolific.fake.api import Answer, Json
from studies.prolific.fake.market import Market, Rejected, Submission

COOKIE = "fake_prolific_submission"


def visit(market: Market, method: str, path: str, data: Json, cookies: str) -> Answer:
    """Like Prolific, it knows by a cookie whose submission a code completes."""
    mine = market.submissions.get(parse_cookie(cookies).get(COOKIE, ""))
    notice = ""
    if path == "/submissions/complete" and mine:
        asks_for_return = market.complete(mine, data.get("cc", ""))
        notice = (
            "The researcher asks you to return the study." if asks_for_return else "Your code is entered."
        )
    elif method == "POST":
        chosen = market.submissions.get(data.get("submission", ""))
        if chosen and data.get("status") in ("RETURNED", "TIMED-OUT"):
            market.set_status(chosen, data["status"])
            return Answer(303, "", {"Location": "/"})
        with suppress(Rejected, KeyError):
            chosen = chosen or market.take_place(data["study"])
            link = market.link_for(chosen)
            if urlsplit(link).hostname in ("127.0.0.1", "localhost"):
                return Answer(303, "", {"Location": link}, [] if chosen is mine else _become(chosen))
        notice = "The study has no place to give."
    context = {
        "market": market,
        "notice": notice,
        "mine": mine,
        "studies": [(study, market.submissions_to(study["id"])) for study in market.studies.values()],
    }
    return Answer(200, render_to_string("studies/prolific/fake.html", context), {"Content-Type": "text/html"})


def _become(person: Submission) -> list[str]:
    """Parley takes a browser for one person. Cookies ignore ports, so the fake can make it forget."""
    return [f"{COOKIE}={person.id}; Path=/", f"{guests.COOKIE}=; Path=/; Max-Age=0"]
