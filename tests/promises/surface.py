"""What a program can use of Parley, a line for each: routes, commands, flags and export columns."""

import re

from django.core.management import get_commands, load_command_class
from django_typer.management import TyperCommand
from typer.main import get_command

from studies.exports.selection import Selection
from studies.models import Study
from tests.launch.test_access import all_routes

APPS = ("parley", "negotiation", "support_agent", "mediation", "odrl", "studies")


def routes():
    for route in all_routes():
        # One pattern names every app of the admin, so a new app would change it.
        apps = re.fullmatch(r"/admin/\^\(\?P<app_label>(.*)\)/\$", route.pattern)
        patterns = [f"/admin/{app}/" for app in apps[1].split("|")] if apps else [route.pattern]
        yield from (f"route {pattern}" for pattern in patterns)


def commands():
    for name, app in get_commands().items():
        if app.split(".")[0] in APPS:
            command = load_command_class(app, name)
            assert isinstance(command, TyperCommand), name
            yield from _options(f"command {name}", get_command(command.typer_app))


def _options(path, command):
    yield path
    for parameter in command.params:
        yield from (
            f"{path} {spelling}"
            for spelling in (*parameter.opts, *parameter.secondary_opts)
            if spelling[0] == "-"
        )
    for name, child in getattr(command, "commands", {}).items():
        yield from _options(f"{path} {name}", child)


def columns(tables):
    selection = Selection(Study.objects.get(slug="demo"))
    return {f"column {table.name} {column.name}" for table in tables for column in table.columns(selection)}
