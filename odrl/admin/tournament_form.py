from typing import Any

from django import forms
from unfold import widgets

from odrl.models import Tournament
from odrl.tournament import TournamentError
from odrl.tournament.config import OURS, STRATEGIES, Config, load_config, parse_config, read_settings
from odrl.tournament.corpora import MAX_SCENARIOS

MAX_ENCOUNTERS = 100_000

_DESIGNS = {
    "quick": "Quick: Bambon against nine agents",
    "guarded": "Guarded: rivals that keep their own hard policies",
    "ablation": "Ablation: learning on and off",
    "sweep": "Sweep: one parameter at a time",
    "full": "Full: all pairings of nine agents",
}
_EXAMPLE = (
    "corpora: [far_wide, {name: mine, gap: 0.5, window: 0.2}]\nrivals: [Linear, Boulware+veto]\nseed: 7"
)


class TournamentForm(forms.ModelForm[Tournament]):
    may_name_code = False

    design = forms.ChoiceField(
        choices=_DESIGNS,
        initial="quick",
        widget=widgets.UnfoldAdminRadioSelectWidget,
        help_text="Quick and guarded take a few minutes, ablation and sweep about ten, and full hours.",
    )
    reading = forms.ChoiceField(
        choices={"strict": "Strict", "published": "Published"},
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="How hard policies are read. The published reading passes real breaches, "
        "and serves to compare with published figures.",
    )
    scenarios = forms.IntegerField(
        label="Scenarios of each corpus",
        required=False,
        min_value=1,
        max_value=MAX_SCENARIOS,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="Leave it empty for the design's own number.",
    )
    changes = forms.CharField(
        label="Other settings",
        required=False,
        widget=widgets.UnfoldAdminTextareaWidget(attrs={"rows": 5, "placeholder": _EXAMPLE}),
        help_text="YAML, as in a config file. Each setting replaces the one chosen above. "
        f"Agents: {', '.join(STRATEGIES)}, each with an optional +veto.",
    )

    class Meta:
        model = Tournament
        fields = ["name"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            try:
                data["config"] = self._config(data)
            except TournamentError as error:
                raise forms.ValidationError(str(error)) from None
        return data

    def _config(self, data: dict[str, Any]) -> Config:
        settings = load_config(data["design"]).model_dump() | {"reading": data["reading"]}
        if data["scenarios"]:
            settings["scenarios"] = data["scenarios"]
        if data["changes"]:
            settings |= read_settings(data["changes"], "Other settings")
        config = parse_config(settings, "Other settings")
        if any(corpus.folder for corpus in config.corpora):
            raise TournamentError("A corpus in a folder can be played only from the command line.")
        for agent in config.agents + config.rivals:
            is_code = agent.strategy not in STRATEGIES or (agent.parameters and agent.strategy != OURS)
            if is_code and not self.may_name_code:
                raise TournamentError(
                    f'"{agent.name}": only a superuser may name a class, or give a baseline parameters.'
                )
        encounters = len(config.scenarios_between()) * len(config.pairings)
        if encounters > MAX_ENCOUNTERS:
            raise TournamentError(
                f"That makes {encounters:,} encounters, and the limit is {MAX_ENCOUNTERS:,}. "
                "Play fewer scenarios or agents."
            )
        return config
