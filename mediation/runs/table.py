"""A conversation in a CSV with a speaker and a text on each row."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from mediation.conversation import MAX_TURNS
from mediation.errors import InputError
from mediation.runs.record import Run
from mediation.runs.transcripts import id_for, transcript_run
from mediation.scenarios.schema import MAX_PARTIES, MAX_TOPICS, MEDIATOR, Agenda, Scenario
from parley.analysis.spreadsheets import read_csv
from parley.documents import MAX_BYTES, parse

COLUMNS = ("speaker", "text")
CONVERSATION = re.compile(
    r"(conversation|dialog|dialogue|session)|"
    r"(conv|convo|conversation|dialog|dialogue|chat|session|room|transcript)[_-]?(id|no|nr|num|number)"
)
MAX_COLUMNS = 20_000
MAX_CONVERSATIONS = 1000
DEFAULT_TOPIC = "The matter under discussion"


def read_table(content: bytes, name: str, topics: Sequence[str], scenario: Scenario | None) -> list[Run]:
    if topics and scenario:
        raise InputError("A scenario has its own topics. Give topics or a scenario, not both.")
    conversations: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for label, speaker, text in _rows(content, name):
        conversations[label].append((speaker, text))
        if len(conversations[label]) > MAX_TURNS:
            raise InputError(f"{name}: it has more than the limit of {MAX_TURNS:,} turns. Split it.")
        if len(conversations) > MAX_CONVERSATIONS:
            raise InputError(
                f"{name}: it has more than the limit of {MAX_CONVERSATIONS:,} conversations. Split it."
            )
    stem = PurePath(name).stem
    if len(conversations) < 2:
        return [_run(next(iter(conversations.values()), []), stem, name, topics, scenario)]
    return [
        _run(rows, f"{stem[:40]} {label}", f"{name}, conversation {label}", topics, scenario)
        for label, rows in conversations.items()
    ]


def _run(
    rows: list[tuple[str, str]], title: str, source: str, topics: Sequence[str], scenario: Scenario | None
) -> Run:
    speakers = {_letters(speaker): speaker for speaker, _ in reversed(rows)}
    count = len(speakers.keys() - {MEDIATOR})
    if not scenario and not 2 <= count <= MAX_PARTIES:
        raise InputError(f"{source}: the parties who speak number {count}. There must be 2 to {MAX_PARTIES}.")
    ids = _seats_in(scenario, speakers, source) if scenario else _ids_for(dict(sorted(speakers.items())))
    turns = [{"speaker": ids[_letters(speaker)], "text": text} for speaker, text in rows]
    names = {ids[key]: speaker for key, speaker in speakers.items()}
    return transcript_run(scenario or _agenda(names, topics, title, source), turns, source)


def _letters(name: str) -> str:
    """The same for a name whatever its case, spacing and punctuation. Vowel signs and symbols count."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join("".join(" " if unicodedata.category(c)[0] == "P" else c for c in folded).split())


def _ids_for(names: dict[str, str]) -> dict[str, str]:
    """An id has no vowel signs or symbols, so two names may want the same one."""
    ids: dict[str, str] = {}
    for key, name in names.items():
        stem = id_for(name) or "unnamed"
        choices = (stem if number == 1 else f"{stem[:50]}_{number}" for number in itertools.count(1))
        ids[key] = next(choice for choice in choices if choice not in ids.values())
    return ids


def _rows(content: bytes, name: str) -> Iterator[tuple[str, str, str]]:
    """Each row's conversation, speaker and text."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{name}: it is larger than the limit of {MAX_BYTES:,} bytes. Split it.")
    rows = read_csv(content, name, lambda cells: {*COLUMNS} <= {*_titles(cells)})
    if not (top := next(rows, None)):
        raise InputError(f'{name}: no row names the columns. Begin with a row that has "speaker" and "text".')
    header = _titles(top.cells)
    if any(header.count(column) > 1 for column in COLUMNS):
        raise InputError(f'{name}, line {top.line}: "speaker" or "text" heads two columns. Rename one.')
    width = max(index for index, title in enumerate(header, 1) if title)
    marks = [index for index, title in enumerate(header) if CONVERSATION.fullmatch(title)]
    label = ""
    for row in rows:
        place = f"{name}, line {row.line}"
        cells = dict(zip(header, row.cells, strict=False))
        speaker, said = (cells.get(column, "") for column in COLUMNS)
        if any(row.cells[width:]):
            raise InputError(f"{place}: it has more cells than the header. Put the text in quotes.")
        if bool(_letters(speaker)) != bool(said):
            raise InputError(f"{place}: it has no {'speaker' if said else 'text'}. Fill it in or remove it.")
        if said and tuple(map(id_for, (speaker, said))) != COLUMNS:
            # A merged cell is empty below its first row.
            label = " ".join(filter(None, (row.cells[i] for i in marks if i < len(row.cells)))) or label
            yield label, speaker, said


def _titles(cells: list[str]) -> list[str]:
    return [id_for(cell) for cell in cells[:MAX_COLUMNS]]


def _seats_in(scenario: Scenario, speakers: dict[str, str], name: str) -> dict[str, str]:
    seats = {_letters(label): party.id for party in scenario.parties for label in (party.name, party.id)}
    seats[MEDIATOR] = MEDIATOR
    if strangers := [speaker for key, speaker in speakers.items() if key not in seats]:
        raise InputError(
            f'{name}: "{strangers[0]}" is not a party of {scenario.slug}. '
            f"Use {', '.join(party.id for party in scenario.parties)} or {MEDIATOR}."
        )
    return seats


def _agenda(names: dict[str, str], topics: Sequence[str], title: str, source: str) -> Agenda:
    titles = {_letters(topic): topic for topic in (topics or [DEFAULT_TOPIC])[: MAX_TOPICS + 1]}
    document = {
        "slug": id_for(title) or "transcript",
        "title": title[:200],
        "topics": [{"id": topic_id, "name": titles[key]} for key, topic_id in _ids_for(titles).items()],
        "parties": [{"id": key, "name": names[key]} for key in sorted(names) if key != MEDIATOR],
    }
    return parse(Agenda, document, source)
