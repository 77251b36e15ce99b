from functools import cached_property

from django.db import models

from mediation.scenarios import Scenario
from parley.people.models import Owned


class StoredScenario(Owned):
    slug = models.CharField(max_length=60, editable=False)
    title = models.CharField(max_length=200, editable=False)
    document = models.TextField(editable=False)
    is_bundled = models.BooleanField("bundled", default=False, editable=False)

    class Meta:
        verbose_name = "scenario"
        ordering = ["is_bundled", "title"]

    def __str__(self) -> str:
        return self.title

    @cached_property
    def scenario(self) -> Scenario:
        return Scenario.model_validate_json(self.document)

    @staticmethod
    def fields_from(scenario: Scenario) -> dict[str, str]:
        return {"slug": scenario.slug, "title": scenario.title, "document": scenario.model_dump_json()}
