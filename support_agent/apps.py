from django.apps import AppConfig
from django.db.models.signals import post_save

from negotiation.signals import draft_changed, move_made
from parley.bundled import load_after_migrate
from parley.llm.signals import given_to_playground
from parley.signals import server_starting


class SupportAgentConfig(AppConfig):
    name = "support_agent"
    verbose_name = "Assistant"

    def ready(self) -> None:
        from support_agent.actions.configuring import give_to_playground, load_defaults, note_mode_override
        from support_agent.actions.following import follow_draft, follow_move, tell_running_sessions

        load_after_migrate(self, load_defaults)
        server_starting.connect(note_mode_override)
        given_to_playground.connect(give_to_playground)
        move_made.connect(follow_move)
        draft_changed.connect(follow_draft)
        for model in ("SiteMode", "AssistantProfile"):
            post_save.connect(tell_running_sessions, self.get_model(model))
