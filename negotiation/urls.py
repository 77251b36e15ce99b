from django.urls import include, path

from negotiation.views import commands, desk, pairs, playground, tools

at_the_desk = [
    path("", desk.desk, name="desk"),
    path("state/", desk.state, name="desk-state"),
    path("result/", desk.result, name="desk-result"),
    path("agreement/", desk.agreement, name="desk-agreement"),
    path("here/", pairs.here, name="desk-here"),
    path("move/", commands.move, name="desk-move"),
    path("draft/", commands.draft, name="desk-draft"),
    path("tab/", commands.tab, name="desk-tab"),
    path("view/", commands.view, name="desk-view"),
    path("activity/", commands.activity, name="desk-activity"),
    path("tools/<str:name>/", tools.tool_tab, name="desk-tool"),
    path("tools/<str:name>/act/", tools.tool_action, name="desk-tool-action"),
]

urlpatterns = [
    path("play/", playground.playground, name="playground"),
    path("play/invite/", pairs.invite, name="invite"),
    path("play/invite/<uuid:invitation_id>/", pairs.invitation, name="invitation"),
    path("play/invite/<uuid:invitation_id>/state/", pairs.invitation_state, name="invitation-state"),
    path("desk/<uuid:session_id>/", include(at_the_desk)),
]
