from django.urls import include, path

from odrl.dataspace import views
from odrl.dataspace.catalogue import BASE_PATH
from odrl.dataspace.protocol.messages import KINDS

protocol = [
    path("catalog/request", views.whole_catalogue, name="dataspace-catalogue"),
    path("catalog/datasets/<path:dataset_id>", views.dataset, name="dataspace-dataset"),
    *(
        path(f"negotiations/{route}", views.first_message, {"route": route}, name="dataspace-first-message")
        for route in ("request", "offers")
    ),
    path("negotiations/<str:pid>", views.negotiation, name="dataspace-negotiation"),
    *(
        path(f"negotiations/<str:pid>/{route}", views.message, {"route": route}, name="dataspace-message")
        for route in dict.fromkeys(route for _, route in KINDS.values())
    ),
]

urlpatterns = [
    path(".well-known/dspace-version", views.version, name="dataspace-version"),
    path(f"{BASE_PATH.lstrip('/')}/", include(protocol)),
    path("dsp/agreements/<path:agreement_id>", views.agreement, name="dataspace-agreement"),
]
