import shutil
from collections.abc import Iterator

from django.conf import settings

from parley.health.findings import Finding

LOW_MEGABYTES, FULL_MEGABYTES = 200, 10


def free_megabytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free // 1_000_000


def check_disk() -> Iterator[Finding]:
    if (free := free_megabytes()) < LOW_MEGABYTES:
        text = f"The data folder's disk has {free} MB left. Once it is full, no answer can be saved."
        yield Finding("Disk", text, "Pause enrolment, and make room.")
    else:
        yield Finding("Disk", f"The data folder's disk has {free:,} MB left.")
