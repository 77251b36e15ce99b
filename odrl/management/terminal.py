"""How `parley odrl` speaks to a terminal."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count

from django.core.management import CommandError
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column
from rich.table import Table as Grid

from odrl.policies.model import PolicyError
from odrl.tournament import TournamentError
from odrl.tournament.tables import Table

_WIDTH_OF_A_LOG = 120


@contextmanager
def bad_input_exits() -> Iterator[None]:
    try:
        yield
    except (PolicyError, TournamentError) as error:
        raise CommandError(printable(str(error)), returncode=2) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CommandError(printable(f"{error.filename}: {error.strerror}."), returncode=2) from None


def printable(text: str) -> str:
    """Keeps a file's text from steering the terminal."""
    return "".join(char if char.isprintable() or char == "\n" else "?" for char in text)


def show(tables: Iterable[Table]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_LOG
    for table in tables:
        columns = (
            Column(name, justify="right" if place else "left", overflow="fold")
            for place, name in enumerate(table.header)
        )
        grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for row in table.rows:
            grid.add_row(*map(printable, row))
        console.print(printable(table.title), style="bold")
        console.print(grid)
        console.print(table.note + "\n" if table.note else "", style="dim")


@contextmanager
def progress_shown(total: int) -> Iterator[Callable[[], None]]:
    """A bar in a terminal, and a line for each tenth in a log."""
    console = Console(stderr=True, highlight=False)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, counter = bar.add_task("Encounters", total=total), count(1)

        def advance() -> None:
            bar.advance(task)
            done = next(counter)
            if not console.is_terminal and done * 10 // total > (done - 1) * 10 // total:
                console.print(f"{done:,} of {total:,} encounters")

        yield advance
