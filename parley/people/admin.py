"""Django's user and group pages, in the admin's theme."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from parley.people.models import ReadToken
from parley.people.token_admin import TokenAdmin

admin.site.unregister([User, Group])


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User], ModelAdmin):
    menu_icon = "person"
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    menu_icon = "group"


@admin.register(ReadToken)
class ReadTokenAdmin(TokenAdmin):
    menu_icon = "key"
    list_display = ("name", "owner", "has_token")
