"""`surface.txt` lists what a release has offered. Lines are added to it, and never taken away."""

import re
from importlib import import_module
from pathlib import Path

from studies.exports.tables import installed_tables
from tests.promises import surface
from tests.servers import ROOT

OFFERED = set((Path(__file__).parent / "surface.txt").read_text().splitlines())


def documented_names():
    page = (ROOT / "docs/extending/reference.md").read_text("utf-8")
    for module, names in re.findall(r"^\| `([a-z_.]+)` \| (`.*?) \|", page, re.MULTILINE):
        yield module, re.findall(r"`(\w+)`", names)


def test_the_reference_page_lists_just_what_each_public_module_offers():
    for path, names in documented_names():
        module = import_module(path)
        assert sorted(module.__all__) == sorted(names), path
        assert all(hasattr(module, name) for name in names), path


def test_no_public_name_flag_route_or_export_column_has_gone(db):
    names = {f"name {module}.{name}" for module, listed in documented_names() for name in listed}
    assert (
        OFFERED - {*names, *surface.routes(), *surface.commands(), *surface.columns(installed_tables())}
        == set()
    )
    assert names - OFFERED == set(), "Add these to surface.txt, which promises to keep them."
