from datetime import timedelta

from django.utils import timezone

from parley.jobs.models import Queue
from parley.jobs.work import Work
from parley.llm.actions import LoggedCompletion
from parley.llm.core import LLMError, Request
from parley.llm.models import LanguageModel

PROBE = Request(
    messages=[{"role": "user", "content": "Call the tool report_ready, with ready set to true."}],
    tools=[
        {
            "type": "function",
            "function": {
                "name": "report_ready",
                "description": "Report that you are ready.",
                "parameters": {"type": "object", "properties": {"ready": {"type": "boolean"}}},
            },
        }
    ],
    max_tokens=500,
)


class ModelTest(Work):
    queue = Queue.LLM
    time_limit = timedelta(minutes=6)

    def run(self) -> None:
        model = LanguageModel.objects.filter(pk=self.arguments["model"]).first()
        if model is None:
            return
        spec = model.freeze().model_copy(update={"retries": 0})
        try:
            reply = LoggedCompletion(spec, self.claim.job.ownership, "model test", self.claim)(PROBE)
        except LLMError as error:
            verdict = f"It did not answer. {error}"
        else:
            if any(call["function"]["name"] == "report_ready" for call in reply.tool_calls):
                verdict = "It answers, and it calls tools."
            else:
                verdict = "It answers, but it did not call the tool. It can chat, but not draft or act."
        with self.claim.finishing():
            self.record(verdict)

    def give_up(self, error: str) -> None:
        self.record(f"The test did not finish. {error}")

    def record(self, verdict: str) -> None:
        stamped = f"{verdict} ({timezone.localtime():%d %b %Y, %H:%M})"
        LanguageModel.objects.filter(pk=self.arguments["model"]).update(last_test=stamped)
