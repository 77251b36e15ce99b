from django.contrib import admin
from django.urls import path

from odrl.desk import admin_pages

urlpatterns = [
    path("admin/odrl/scenario/", admin.site.admin_view(admin_pages.upload), name="odrl-scenario-upload"),
    path("admin/odrl/scenario/<int:pk>/", admin.site.admin_view(admin_pages.report), name="odrl-scenario"),
]
