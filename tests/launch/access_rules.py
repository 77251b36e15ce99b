"""Who may use each route and socket. `test_access.py` tries each rule, and fails for a missing one."""

from enum import Enum


class Rule(Enum):
    ANYONE = "It shows nobody's data, or only what the holder of its link was invited to."
    PLAYGROUND = "Staff, and anyone else only while the playground is open."
    PARTICIPANT = "The one browser that it belongs to."
    SIGNED = "Only a request with Prolific's signature."
    RESEARCHERS = "Any researcher, who sees nothing of another's there."
    OWNER = "The researcher whose row it names, those they share it with, and superusers."
    SUPERUSERS = "Superusers."


# By URL name, or by pattern for a route without one.
ROUTES = {
    Rule.ANYONE: """
        / /healthz translations admin:login admin:logout study study_link invitation
    """,
    Rule.PLAYGROUND: "playground invite mediation:play_room",
    Rule.PARTICIPANT: """
        desk desk-state desk-result desk-agreement desk-move desk-draft desk-tab desk-view desk-activity
        desk-tool desk-tool-action desk-here invitation-state
        assistant-chat assistant-preferences assistant-confirmation autopilot
        mediation:room mediation:room_state mediation:room_say mediation:room_table mediation:room_vote
        study_page study_draft study_pulse study_withdraw study_waiting
    """,
    Rule.SIGNED: "prolific_webhook",
    Rule.RESEARCHERS: """
        admin:index admin:app_list admin:search admin:autocomplete admin:jsi18n /admin/(?P<url>.*)$
        admin:password_change admin:password_change_done
        admin:llm_languagemodel_test admin:negotiation_scenario_import admin:study_import odrl-scenario-upload
    """,
    Rule.OWNER: """
        view_on_site admin:view_on_site
        admin:mediation_experiment_report admin:mediation_experiment_report_file
        admin:mediation_experiment_edit admin:mediation_experiment_progress admin:mediation_experiment_command
        admin:mediation_roomdesign_try_out admin:mediation_room_live admin:mediation_room_command
        admin:mediation_storedrun_file admin:mediation_storedrun_draft
        admin:mediation_storedscenario_edit admin:mediation_storedscenario_file
        admin:odrl_tournament_state admin:odrl_tournament_steer admin:odrl_tournament_rows
        admin:odrl_tournament_figure odrl-scenario
        admin:study_design admin:study_items admin:study_file admin:study_pilot admin:study_publish
        admin:study_invite admin:study_dashboard admin:study_results admin:study_export
        admin:study_prolific admin:study_prolific/review admin:study_prolific/bonuses
    """,
    Rule.SUPERUSERS: "admin:auth_user_password_change",
}

# For the pages that the admin gives every model. Under OWNER, any researcher may list and add.
MODELS = {
    Rule.RESEARCHERS: "llm.languagemodel",
    Rule.OWNER: """
        llm.budget llm.llmcall
        negotiation.partner negotiation.offergenerator negotiation.scenario negotiation.session
        support_agent.assistantprofile support_agent.autopilotprofile
        mediation.experiment mediation.roomdesign mediation.room mediation.storedrun mediation.storedscenario
        odrl.tournament studies.study studies.step studies.factor studies.participant
    """,
    Rule.SUPERUSERS: "auth.user auth.group jobs.job support_agent.sitemode prolific.account",
}

SOCKETS = {
    "ws/streams/<uuid:stream_id>/": Rule.PARTICIPANT,
    "ws/watch/<uuid:stream_id>/": Rule.OWNER,
    "": None,
}
