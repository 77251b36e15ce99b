"""The pages on which a study ends for somebody. They show committed rows, so a reload keeps them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from studies.models import Participant, Study
from studies.ways_out import PAGES, Refusal, WayOut


def way_out_page(request: HttpRequest, participant: Participant) -> HttpResponse:
    heading, text = PAGES[WayOut(participant.way_out)]
    context = {"heading": heading, "text": text, "participant": participant, "design": participant.design}
    return render(request, "studies/way_out.html", context)


def refusal_page(request: HttpRequest, study: Study, refusal: Refusal) -> HttpResponse:
    heading, text = PAGES[refusal]
    design = study.current_version.design if study.current_version else None
    return render(request, "studies/message.html", {"heading": heading, "text": text, "design": design})


def message_page(request: HttpRequest, heading: str, text: str, *, status: int) -> HttpResponse:
    return render(request, "studies/message.html", {"heading": heading, "text": text}, status=status)
