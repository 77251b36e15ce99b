"""Who may use each route and socket. `test_access.py` tries each rule, and fails for a missing one."""

from enum import Enum


class Rule(Enum):
    ANYONE = "It shows nobody's data, or only what the holder of its link was invited to."
    PLAYGROUND = "Staff, and anyone else only while the playground is open."
    PARTICIPANT = "The one browser that it belongs to."
    SIGNED = "Only a request with Prolific's signature."
    PARTNER = "Only a request with the token of the dataspace partner that it concerns."
    TOKEN = "Only a bearer token, and no cookie. test_api.py tries one token on another's rows."
    RESEARCHERS = "Any researcher, who sees nothing of another's there."
    OWNER = "The researcher whose row it names, those they share it with, and superusers."
    SUPERUSERS = "Superusers."


# By URL name, or by pattern for a route without one.
ROUTES = {
    Rule.ANYONE: """
        / /healthz translations admin:login admin:logout study study_link invitation notices notice-read
        study_leaderboard api:openapi-json api:openapi-view api:api-root
        study_join study_return study_follow_up
        dataspace-version
    """,
    Rule.PLAYGROUND: "playground invite mediation:play_room",
    Rule.PARTICIPANT: """
        desk desk-state desk-result desk-agreement desk-move desk-draft desk-tab desk-view desk-activity
        desk-tool desk-tool-action desk-here invitation-state
        assistant-chat assistant-preferences assistant-confirmation assistant-stop assistant-undo autopilot
        mediation:room mediation:room_state mediation:room_say mediation:room_table mediation:room_vote
        study_page study_draft study_pulse study_withdraw study_waiting
    """,
    Rule.SIGNED: "prolific_webhook",
    Rule.PARTNER: """
        dataspace-catalogue dataspace-dataset dataspace-first-message dataspace-negotiation dataspace-message
        dataspace-agreement
    """,
    Rule.TOKEN: """
        api:turns api:start_practice api:session api:move api:studies api:progress api:table /metrics
    """,
    Rule.RESEARCHERS: """
        admin:index admin:app_list admin:search admin:autocomplete admin:jsi18n /admin/(?P<url>.*)$
        admin:password_change admin:password_change_done
        admin:llm_languagemodel_test admin:negotiation_scenario_import admin:study_import odrl-scenario-upload
        admin:negotiation_scenario_add_points
    """,
    Rule.OWNER: """
        view_on_site admin:view_on_site admin:llm_modelcheck_progress admin:llm_modelcheck_command
        admin:arena_arena_progress admin:arena_arena_command admin:arena_arena_rows
        admin:support_agent_assistantprofile_try admin:support_agent_autopilotprofile_try
        admin:mediation_experiment_report admin:mediation_experiment_report_file
        admin:mediation_experiment_edit admin:mediation_experiment_progress admin:mediation_experiment_command
        admin:mediation_roomdesign_try_out admin:mediation_room_live admin:mediation_room_command
        admin:mediation_storedrun_file admin:mediation_storedrun_draft
        admin:mediation_storedscenario_edit admin:mediation_storedscenario_file
        admin:odrl_tournament_progress admin:odrl_tournament_command admin:odrl_tournament_rows
        admin:odrl_tournament_state admin:odrl_tournament_steer
        admin:mediation_room_progress admin:negotiation_session_progress
        admin:dataspace_dataset_request admin:dataspace_negotiation_progress
        admin:dataspace_negotiation_command admin:dataspace_negotiation_agreement
        admin:odrl_tournament_figure odrl-scenario
        admin:study_design admin:study_items admin:study_file admin:study_pilot admin:study_publish
        admin:study_pay admin:study_invite admin:study_dashboard admin:study_results admin:study_export
        admin:study_class admin:study_class/door admin:study_class/debrief
        admin:study_prolific admin:study_prolific/review admin:study_prolific/bonuses
    """,
    Rule.SUPERUSERS: "admin:auth_user_password_change",
}

# For the pages that the admin gives every model. Under OWNER, any researcher may list and add.
MODELS = {
    Rule.RESEARCHERS: "llm.languagemodel",
    Rule.OWNER: """
        arena.arena negotiation.agent people.readtoken llm.budget llm.llmcall llm.modelcheck
        negotiation.partner negotiation.offergenerator negotiation.scenario negotiation.session
        support_agent.assistantprofile support_agent.autopilotprofile
        mediation.experiment mediation.roomdesign mediation.room mediation.storedrun mediation.storedscenario
        dataspace.dataset dataspace.negotiation
        odrl.tournament studies.study studies.step studies.factor studies.participant
    """,
    Rule.SUPERUSERS: """
        auth.user auth.group jobs.job support_agent.sitemode prolific.account dataspace.partner
    """,
}

SOCKETS = {
    "ws/streams/<uuid:stream_id>/": Rule.PARTICIPANT,
    "ws/watch/<uuid:stream_id>/": Rule.OWNER,
    "": None,
}
