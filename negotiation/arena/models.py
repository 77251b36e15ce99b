from functools import lru_cache

from django.db import models

from negotiation.arena.plans import Pairing, Plan
from negotiation.models import Session
from parley.batches.models import Batch, Task


@lru_cache(maxsize=8)
def _read_plan(document: str) -> Plan:
    return Plan.model_validate_json(document)


class Arena(Batch):
    name = models.CharField(max_length=100)
    # Text, since PostgreSQL's JSON type would reorder the agents.
    document = models.TextField(editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    # Its moves share a queue with people's, whom a few encounters do not hold up.
    runs_at_once = 4

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def plan(self) -> Plan:
        return _read_plan(self.document)

    def work_for(self, task: "Encounter") -> str:
        return "negotiation.arena.jobs.Play"


class Encounter(Task):
    arena = models.ForeignKey(Arena, models.CASCADE, related_name="tasks")
    scenario = models.CharField(max_length=100)
    repeat = models.PositiveIntegerField()
    first = models.CharField(max_length=100)
    second = models.CharField(max_length=100)
    session = models.ForeignKey(Session, models.SET_NULL, "+", null=True)
    # Once it is done, the fields of its `Result`.
    result = models.JSONField(default=dict)

    class Meta(Task.Meta):
        indexes = [models.Index(fields=["arena", "status"]), models.Index(fields=["job_key"])]

    def __str__(self) -> str:
        return f"{self.first} and {self.second} in {self.scenario}"

    @property
    def pairing(self) -> Pairing:
        return Pairing(self.scenario, self.repeat, self.first, self.second)
