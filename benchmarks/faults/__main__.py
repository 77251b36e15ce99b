"""python -m benchmarks.faults [--short | --soak FAULTS] [--seed N] [--without SAFEGUARD]"""

import argparse
import json
import logging
import os
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import django

from benchmarks.faults import safeguards
from benchmarks.faults.stack import Stack


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="It draws the faults and steers the bots.")
    parser.add_argument("--short", action="store_true", help="Twelve of the faults, in five waves.")
    parser.add_argument("--soak", type=int, metavar="FAULTS", help="Draw this many, in waves.")
    parser.add_argument("--wave", type=int, default=8, help="The most faults that a soak injects at once.")
    parser.add_argument("--only", action="append", metavar="FAULT", help='Such as "kill redis". Repeatable.')
    parser.add_argument("--bots", type=int, default=8, help="How many take part at once.")
    parser.add_argument("--patience", type=float, default=90, help="Seconds before a wait counts as stuck.")
    parser.add_argument("--without", action="append", default=[], choices=safeguards.NAMES)
    arguments = parser.parse_args()

    # So that the processes are killed when the script is.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    started, folder = time.monotonic(), Path(tempfile.mkdtemp(prefix="parley-faults-"))
    print(f"Logs are in {folder}, and are kept with a backup if the run fails.", flush=True)
    stack = Stack(folder, safeguards.HASTY_POSTGRES if "durable-commits" in arguments.without else [])
    os.environ.update(stack.environment, **{safeguards.VARIABLE: " ".join(arguments.without)})
    django.setup()
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)

    from benchmarks.faults.catalogue import ALL, SHORT, drawn
    from benchmarks.faults.run import run
    from benchmarks.faults.world import TOKEN_VARIABLE, World
    from studies.prolific.fake.server import FakeProlific
    from tests.fake_provider import FakeProvider

    if unknown := set(arguments.only or ()) - ALL.keys():
        parser.error(f"There is no fault {unknown}. The faults are: {'; '.join(ALL)}.")
    waves = SHORT if arguments.short else [[name] for name in arguments.only or ALL]
    if arguments.soak:
        waves = list(drawn(arguments.soak, arguments.seed, arguments.wave))
    with stack.running(), FakeProvider() as provider, FakeProlific() as prolific:
        os.environ[TOKEN_VARIABLE] = prolific.market.token
        report = run(
            World(stack, provider, prolific, arguments.seed), waves, arguments.bots, arguments.patience
        )
    print(json.dumps({"seed": arguments.seed, **report, "seconds": round(time.monotonic() - started)}))
    if any(report["failures"].values()):
        return 1
    shutil.rmtree(folder)
    return 0


sys.exit(main())
