from django.contrib import admin
from django.urls import include, path

from odrl.desk import admin_pages

urlpatterns = [
    path("", include("odrl.dataspace.urls")),
    path("admin/odrl/scenario/", admin.site.admin_view(admin_pages.upload), name="odrl-scenario-upload"),
    path("admin/odrl/scenario/<int:pk>/", admin.site.admin_view(admin_pages.report), name="odrl-scenario"),
]
