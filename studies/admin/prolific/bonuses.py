"""The ledger of bonuses."""

from collections import Counter, defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from studies.admin.frame import whole_number
from studies.admin.prolific.frame import page_of, read_now, render_section
from studies.models import Study
from studies.pay.money import as_money
from studies.prolific.actions import batching, paying
from studies.prolific.actions.access import recruitment_of
from studies.prolific.client import bonus_lines
from studies.prolific.ledger import lines_of
from studies.prolific.models import Batch, Recruitment

ON_A_BATCH = {"cancel": batching.cancel, "release": paying.release}
STAGES = {"computed": "Not paid yet", Batch.State.UNKNOWN: "Outcome unknown", Batch.State.PAID: "Paid"}
ON_ITS_WAY = "In a batch"


def bonuses(request: Any, study: Study) -> HttpResponse:
    recruitment = recruitment_of(study)
    if request.method == "POST":
        _act(request, recruitment)
        return redirect(request.get_full_path())
    lines, batches = lines_of(recruitment), list(recruitment.batches.all())
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    for line in lines:
        sums[STAGES.get(line.state, ON_ITS_WAY)][line.bonus.currency] += line.bonus.cents
    quoted = [batch for batch in batches if batch.state == Batch.State.QUOTED]
    moving = (Batch.State.CONFIRMED, Batch.State.SENDING, Batch.State.ACCEPTED)
    context = {
        "page": page_of(request, lines),
        "has_open": any(line.is_open for line in lines),
        "sums": [
            (stage, " + ".join(as_money(cents, currency) for currency, cents in sums[stage].items()))
            for stage in ("Not paid yet", ON_ITS_WAY, "Outcome unknown", "Paid")
            if sums[stage].total()
        ],
        "batches": [(batch, paying.may_release(batch), _to_paste(batch)) for batch in reversed(batches)],
        "moving": " ".join(f"{batch.pk}:{batch.state}" for batch in batches if batch.state in moving),
        "quote": quoted
        and {
            "terms": paying.terms_of(quoted),
            "size": sum(batch.size for batch in quoted),
            "cents": sum(batch.cents for batch in quoted),
            "total": sum(batch.total_cents or 0 for batch in quoted),
        },
    }
    return render_section(request, recruitment, "bonuses", "Bonuses", context)


def _act(request: Any, recruitment: Recruitment) -> None:
    form, user = request.POST, request.user
    action = form.get("action", "")
    ticks = (tick.partition(":") for tick in form.getlist("chosen"))
    seen = {whole_number(bonus): whole_number(paid) for bonus, _, paid in ticks}
    if action == "refresh":
        read_now(request, recruitment)
    elif action == "prepare":
        batching.prepare(recruitment, user, seen)
    elif action == "list":
        batching.list_for_hand(recruitment, user, seen)
    elif action == "mark":
        messages.success(request, f"Bonuses marked as paid: {batching.mark_paid(recruitment, user, seen):,}.")
    elif action == "pay":
        messages.success(request, f"Paying {paying.confirm(recruitment, user, form.get('terms', ''))}.")
    elif action in ("settle", *ON_A_BATCH):
        batch = get_object_or_404(recruitment.batches, pk=whole_number(form.get("batch")))
        if action == "settle":
            batching.mark_batch_paid(batch, user, list(map(whole_number, form.get("listed", "").split())))
        else:
            ON_A_BATCH[action](batch, user)


def _to_paste(batch: Batch) -> dict[str, Any] | None:
    if batch.state != Batch.State.LISTED:
        return None
    named = list(batch.bonuses.exclude(participant__outside_id="").select_related("participant"))
    return {
        "lines": bonus_lines({bonus.participant.outside_id: bonus.cents for bonus in named}),
        "ids": " ".join(str(bonus.pk) for bonus in named),
        "cents": sum(bonus.cents for bonus in named),
    }
