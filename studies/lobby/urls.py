from django.urls import path

from studies.lobby import views

urlpatterns = [path("take/<uuid:token>/waiting/", views.waiting_state, name="study_waiting")]
