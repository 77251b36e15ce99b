from itertools import count, takewhile
from typing import Any

from django import forms
from django.contrib import admin
from django.http import Http404, HttpRequest
from unfold import widgets

from studies.actions.drafting import next_item_position, place_step
from studies.admin.fields import EmbeddedImageField
from studies.admin.parts import PartAdmin, PartInline, name_is_taken, study_in_hand
from studies.admin.round_settings import SETTINGS, changes_field
from studies.design.document import MAX_ITEMS
from studies.design.items import AGREEMENT, SCORED, WITH_OPTIONS, WITH_RANGE, ItemKind
from studies.models import Item, Step, Study
from studies.step_kind import StepKind, step_kinds

THEMED_WIDGETS: dict[type[forms.Widget], Any] = {
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.CheckboxSelectMultiple: widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
}
# The form hides what a kind of question does not use, so what is left there must not count.
UNUSED_BY = {
    "options": (ItemKind.NUMBER, ItemKind.TEXT),
    "minimum": tuple(set(ItemKind) - set(WITH_RANGE)),
    "maximum": tuple(set(ItemKind) - set(WITH_RANGE)),
    "scale": tuple(set(ItemKind) - set(SCORED)),
    "summed": tuple(set(ItemKind) - {ItemKind.LIKERT, *WITH_RANGE}),
    "shuffle_options": tuple(set(ItemKind) - set(WITH_OPTIONS)),
    "reverse": tuple(set(ItemKind) - {ItemKind.LIKERT, *WITH_RANGE}),
}


class ItemForm(forms.ModelForm[Item]):
    new_image = EmbeddedImageField(label="Image", required=False, widget=widgets.UnfoldAdminFileFieldWidget)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["options"].initial = "\n".join(AGREEMENT)
        self.fields["position"].required = False
        if self.instance.image:
            self.fields[
                "new_image"
            ].help_text = "It has one. Choose another, or empty the alt text to remove it."
        for name, rows in [("text", 2), ("options", 5), ("correct", 1), ("show_if", 1)]:
            self.fields[name].widget.attrs["rows"] = rows
        for name, kinds in UNUSED_BY.items():
            self.fields[name].widget.attrs["data-unused-by"] = " ".join(sorted(kinds))

    def has_changed(self) -> bool:
        """A browser sends the ready-made options back with other line ends, which is no new question."""
        return super().has_changed() if self.instance.pk else bool({"name", "text"} & set(self.changed_data))

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        cleaned["position"] = cleaned.get("position") or 0
        for name, kinds in UNUSED_BY.items():
            if cleaned.get("kind") in kinds:
                cleaned[name] = Item._meta.get_field(name).get_default()  # type: ignore[union-attr]
        kept = self.instance.image if cleaned.get("image_alt") else ""
        self.instance.image = cleaned.get("new_image") or kept
        return cleaned


class ItemInline(PartInline):
    model = Item
    form = ItemForm
    fields = (
        *("name", "kind", "text", "options", "minimum", "maximum", "correct"),
        *("required", "scale", "reverse", "summed", "shuffle_options", "new_image", "image_alt"),
        *("only_for", "role", "show_if", "citation", "position"),
    )
    ordering_field = "position"
    hide_ordering_field = True
    max_num = MAX_ITEMS

    def get_extra(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> int:
        return 0 if obj or _kind_in_hand(request, obj).has_rounds else 1

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return _without_unused_conditions(self.fields, study_in_hand(request))


class StepForm(forms.ModelForm[Step]):
    study: Study
    step_kind: StepKind
    option_names: list[str]
    after = forms.ModelChoiceField(
        Step.objects.none(),
        label="Comes after",
        required=False,
        empty_label="Nothing: it comes first",
        widget=widgets.UnfoldAdminSelectWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        defaults = {
            name: field.default
            for name, field in self.step_kind.Options.model_fields.items()
            if not field.is_required()
        }
        self.initial = {**self.initial, **defaults, **self.instance.options}
        if after := self.fields.get("after"):
            self._offer_places(after)
        if show_if := self.fields.get("show_if"):
            show_if.widget.attrs["rows"] = 1
        if "text" in self.fields and (self.step_kind.has_items or self.option_names):
            # The questions or the settings below are what one came for.
            self.fields["text"].widget.attrs["rows"] = 3

    def _offer_places(self, field: Any) -> None:
        def is_earlier(step: Step) -> bool:
            return step != self.instance if self.instance.pk else step.kind not in self.step_kind.goes_before

        field.queryset = self.study.steps.exclude(pk=self.instance.pk or 0)
        field.label_from_instance = lambda step: f"{step.title} ({step.name})"
        earlier = list(takewhile(is_earlier, self.study.steps.all()))
        field.initial = earlier[-1] if earlier else None

    def clean_name(self) -> str:
        if name_is_taken(self.instance, self.study, self.cleaned_data["name"]):
            raise forms.ValidationError("This study already has a step with that name.")
        return self.cleaned_data["name"]


@admin.register(Step)
class StepAdmin(PartAdmin):
    def get_fieldsets(self, request: HttpRequest, obj: Step | None = None) -> list[Any]:
        kind = _kind_in_hand(request, obj)
        own = [
            "title",
            "text",
            "name",
            "after",
            *_option_fields(request, kind),
            *(["timing"] if kind.may_repeat else []),
            "only_for",
            *(["show_if"] if kind.may_be_skipped else []),
        ]
        fields = _without_unused_conditions(own, study_in_hand(request))
        fieldsets = [(kind.label, {"fields": fields, "description": kind.description})]
        return (
            [*fieldsets, ("Settings", {"fields": ["changes", *SETTINGS]})] if kind.has_rounds else fieldsets
        )

    def get_inlines(self, request: HttpRequest, obj: Step | None) -> list[Any]:
        kind = _kind_in_hand(request, obj)
        # A script may post a round's form with no part for questions.
        is_left_out = kind.has_rounds and request.method == "POST" and "items-TOTAL_FORMS" not in request.POST
        return [ItemInline] if kind.has_items and not is_left_out else []

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        kind = _kind_in_hand(request, obj)
        options = _option_fields(request, kind)
        attributes = {
            **options,
            "study": study_in_hand(request),
            "step_kind": kind,
            "option_names": list(options),
        }
        if kind.has_rounds:
            help_text = "What you tick is the same for everyone in this step, whatever their condition."
            attributes["changes"] = changes_field("Settings that differ here", help_text)
        return super().get_form(
            request, obj, change, form=type("StepForm", (StepForm,), attributes), **kwargs
        )

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        kind, taken = _kind_in_hand(request, None), {step.name for step in study_in_hand(request).steps.all()}
        names = (kind.name if number == 1 else f"{kind.name}_{number}" for number in count(1))
        return {"title": kind.default_title, "name": next(name for name in names if name not in taken)}

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> Any:
        context["may_import_items"] = kwargs["obj"] and step_kinds()[kwargs["obj"].kind].has_items
        return super().render_change_form(request, context, **kwargs)

    def save_model(self, request: HttpRequest, obj: Step, form: Any, change: bool) -> None:
        obj.options = {name: form.cleaned_data[name] for name in form.option_names}
        obj.study, obj.kind = form.study, form.step_kind.name
        place_step(obj, form.cleaned_data["after"])

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        formset.save()
        for item in formset.new_objects:
            item.position = next_item_position(form.instance)
            item.save(update_fields=["position"])


def _kind_in_hand(request: HttpRequest, step: Step | None) -> StepKind:
    kind = step_kinds().get(step.kind if step else request.GET.get("kind", ""))
    if kind is None:
        raise Http404
    return kind


def _option_fields(request: Any, kind: StepKind) -> dict[str, forms.Field]:
    fields = kind.option_fields(request.user)
    for field in fields.values():
        if themed := THEMED_WIDGETS.get(type(field.widget)):
            choices = {"choices": field.choices} if isinstance(field, forms.ChoiceField) else {}
            field.widget = themed(attrs=field.widget.attrs, **choices)
    return fields


def _without_unused_conditions(fields: Any, study: Study) -> list[str]:
    return [name for name in fields if name != "only_for" or study.factors.exists()]
