from django.contrib import admin

from parley.jobs.models import Job
from parley.people.owned_admin import RecordAdmin


@admin.register(Job)
class JobAdmin(RecordAdmin):
    menu_icon = "pending_actions"
    researchers_may = ()
    list_display = ("key", "queue", "status", "attempt", "run_after", "error")
    list_filter = ("status", "queue")
    search_fields = ("key", "scope")
    exclude = ()
