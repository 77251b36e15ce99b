"""Each form that takes a file, given the files that would cost it most. `-s` prints what each did cost."""

import html
import time
from contextlib import contextmanager
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import psutil
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.studies.building import draft, item, survey

resource = pytest.importorskip("resource")

MB = 1_000_000
# Caps to catch a reader that runs away, not measures of speed.
MAX_CPU_SECONDS, MAX_MEMORY = 10, 400 * MB

ALIASES = b"a0: &a0 [x]\n" + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(30))
MERGES = b"a0: &a0 {x: 1}\n" + b"".join(
    b"a%d: &a%d {<<: [*a%d, *a%d]}\n" % (n + 1, n + 1, n, n) for n in range(30)
)
ENTITIES = b'<!DOCTYPE a [<!ENTITY a0 "x">%s]><a>&a30;</a>' % b"".join(
    b'<!ENTITY a%d "&a%d;&a%d;">' % (n + 1, n, n) for n in range(30)
)
RANGE = b'<issue name="%d" type="integer" lowerbound="0" upperbound="999">'
RANGE += b'<evaluator slope="1" offset="0"/></issue>'


def filled(size, part, start=b"", end=b""):
    return start + part * int((size - len(start + end)) // len(part)) + end


def zipped(files, method=ZIP_DEFLATED):
    with ZipFile(content := BytesIO(), "w", method, compresslevel=1) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def copies(count, suffix, content):
    return zipped({f"{number}.{suffix}": content for number in range(count)})


def genius(profiles, issues):
    ranges = [RANGE % number for number in range(issues)]
    domain = b"<negotiation_template>%s</negotiation_template>" % b"".join(ranges[:30])
    profile = b"<utility_space>%s</utility_space>" % b"".join(ranges)
    return zipped({"domain.xml": domain} | {f"{number}.xml": profile for number in range(profiles)})


# The form, the file's name, its content, and words of the refusal.
CASES = [
    ("scenario", "large.zip", lambda: bytes(20 * MB), "larger than the limit"),
    ("scenario", "swelling.zip", lambda: zipped({"a.xml": bytes(60 * MB)}), "bytes in all"),
    ("scenario", "bzip2.zip", lambda: zipped({"a.xml": bytes(MB)}, ZIP_BZIP2), "compression is unusual"),
    ("scenario", "many.zip", lambda: copies(10_000, "xml", b""), "200 files"),
    ("scenario", "entities.zip", lambda: zipped({"a.xml": ENTITIES}), "declares entities"),
    ("scenario", "deep-xml.zip", lambda: zipped({"a.xml": filled(MB / 4, b"<a>")}), "not XML"),
    (
        "scenario",
        "dense-xml.zip",
        lambda: copies(9, "xml", filled(2 * MB, b"<a/>", b"<a>", b"</a>")),
        "limit",
    ),
    (
        "scenario",
        "full-xml.zip",
        lambda: copies(1, "xml", filled(2 * MB, b"<a/>", b"<a>", b"</a>")),
        "domain",
    ),
    ("scenario", "full-yaml.zip", lambda: copies(5, "yml", filled(MB / 10, b"1,", b"a: [", b"]")), "issues"),
    (
        "scenario",
        "dense-yaml.zip",
        lambda: copies(200, "yml", filled(MB / 11, b"1,", b"a: [", b"]")),
        "limit",
    ),
    ("scenario", "issues.zip", lambda: genius(profiles=1, issues=15_000), "limit"),
    ("scenario", "options.zip", lambda: genius(profiles=199, issues=30), "limit"),
    ("study", "large.yaml", lambda: filled(20 * MB, b"a"), "larger than the limit"),
    ("study", "aliases.yaml", lambda: ALIASES, "500,000 values"),
    ("study", "merges.yaml", lambda: MERGES, "merges.yaml: "),
    ("study", "deep.yaml", lambda: filled(MB, b"["), "nest"),
    ("study", "dense.yaml", lambda: filled(MB, b"{},", b"format_version: 1\nsteps: [", b"]"), "values"),
    ("mediation", "large.json", lambda: filled(20 * MB, b" "), "larger than the limit"),
    ("mediation", "deep.json", lambda: filled(MB, b"["), "nested deeper"),
    ("mediation", "digits.json", lambda: filled(MB, b"9"), "digits"),
    ("mediation", "dense.json", lambda: filled(MB, b"{},", b'{"parties": [', b"{}]}"), "dense.json: "),
    ("runs", "large.json", lambda: filled(24 * MB, b" "), "over the limit"),
    ("runs", "dense.json", lambda: filled(20 * MB, b"[],", b"[", b"[]]"), "values"),
    ("runs", "turns.json", lambda: filled(1.4 * MB, b"{},", b'{"chat_logs": [', b"{}]}"), "turns.json"),
    ("runs", "rows.csv", lambda: filled(5 * MB, b"a,b\nc,d\n", b"speaker,text\n"), "1,000"),
    ("runs", "blank.csv", lambda: filled(5 * MB, b"\n", b"speaker,text\n"), "number 0"),
    ("runs", "cells.csv", lambda: filled(5 * MB, b"a,"), "no row names"),
    ("runs", "large.csv", lambda: filled(20 * MB, b"a"), "larger than the limit"),
    ("runs", "quote.csv", lambda: filled(5 * MB, b"a", b'speaker,text\na,"'), "quotes do not pair"),
    ("questions", "large.csv", lambda: filled(20 * MB, b"a"), "larger than the limit"),
    ("questions", "rows.csv", lambda: filled(MB, b"a\n"), "no row has the headings"),
    ("questions", "cells.csv", lambda: filled(MB, b",", b"name,kind,text"), "no questions"),
    ("questions", "headings.csv", lambda: filled(MB, b",a", b"name,kind,text"), "200 headings"),
    ("policy", "large.json", lambda: filled(20 * MB, b" "), "larger than"),
    ("policy", "deep.json", lambda: filled(MB / 5, b"["), "levels deep"),
]


@pytest.fixture
def forms(admin_user):
    study = draft(survey(item("a")), owner=admin_user)
    return {
        "scenario": reverse("admin:negotiation_scenario_import"),
        "study": reverse("admin:study_import"),
        "mediation": reverse("admin:mediation_storedscenario_add"),
        "runs": reverse("admin:mediation_storedrun_add"),
        "questions": f"{reverse('admin:study_items', args=[study.pk])}?step={study.steps.get().pk}",
        "policy": reverse("odrl-scenario-upload"),
    }


@contextmanager
def capped_memory():
    usual = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MAX_MEMORY, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, usual)


def test_uploads_past_a_limit_are_refused_within_the_caps(forms, admin_client):
    for url in forms.values():
        assert admin_client.get(url).status_code == 200
    failures = []
    for form, name, content, refusal in CASES:
        data = {"provider" if form == "policy" else "file": SimpleUploadedFile(name, content())}
        started = time.thread_time()
        with capped_memory():
            page = html.unescape(admin_client.post(forms[form], data, follow=True).text)
        seconds = time.thread_time() - started
        print(f"{form:<10} {name:<15} {seconds:.2f} CPU-s")
        said = [line.strip() for line in page.splitlines() if name.partition(".")[0] in line]
        if not any(refusal in line for line in said) or seconds > MAX_CPU_SECONDS:
            failures.append((form, name, round(seconds), [line[:300] for line in said[:3]]))
    assert not failures, "\n".join(map(str, failures))
