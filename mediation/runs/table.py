"""A conversation in a CSV with a speaker and a text on each row."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from mediation.conversation import MAX_TURNS
from mediation.errors import InputError
from mediation.runs.record import Run
from mediation.runs.transcripts import id_for, transcript_run
from mediation.scenarios.schema import MAX_PARTIES, MEDIATOR, Agenda, Scenario
from parley.documents import MAX_BYTES, parse
from parley.text import storable

SEPARATORS = ",;\t|"
COLUMNS = ("speaker", "text")
ROWS_ABOVE_THE_HEADER = 20
MAX_COLUMNS = 20_000
DEFAULT_TOPIC = "The matter under discussion"


def read_table(content: bytes, name: str, topics: Sequence[str], scenario: Scenario | None) -> Run:
    if topics and scenario:
        raise InputError("A scenario has its own topics. Give topics or a scenario, not both.")
    rows = list(itertools.islice(_rows(_text(content, name), name), MAX_TURNS + 1))
    if len(rows) > MAX_TURNS:
        raise InputError(f"{name}: it has more than the limit of {MAX_TURNS:,} turns. Split it.")
    speakers = {id_for(speaker): speaker for speaker, _ in reversed(rows)}
    ids = _seats_in(scenario, speakers, name) if scenario else {key: key for key in speakers}
    turns = [{"speaker": ids[id_for(speaker)], "text": text} for speaker, text in rows]
    return transcript_run(scenario or _agenda(speakers, topics, name), turns, name)


def _text(content: bytes, name: str) -> str:
    if len(content) > MAX_BYTES:
        raise InputError(f"{name}: it is larger than the limit of {MAX_BYTES:,} bytes. Split it.")
    try:
        text = content.decode("utf-8-sig")
        if storable(text) == text:
            return text
    except UnicodeDecodeError:
        pass
    raise InputError(f'{name}: this is not UTF-8 text. Save it as "CSV UTF-8".')


def _rows(text: str, name: str) -> Iterator[tuple[str, str]]:
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            top = itertools.islice(reader, ROWS_ABOVE_THE_HEADER)
            titles = ([id_for(cell) for cell in row[:MAX_COLUMNS]] for row in top)
            header = next((row for row in titles if {*COLUMNS} <= {*row}), None)
        except csv.Error:
            continue
        if header:
            yield from _rows_below(header, text, separator, reader.line_num, name)
            return
    raise InputError(f'{name}: no row names the columns. Begin with a row that has "speaker" and "text".')


def _rows_below(
    header: list[str], text: str, separator: str, line: int, name: str
) -> Iterator[tuple[str, str]]:
    if any(header.count(column) > 1 for column in COLUMNS):
        raise InputError(f'{name}, line {line}: "speaker" or "text" heads two columns. Rename one.')
    width = max(index for index, title in enumerate(header, 1) if title)
    body = itertools.islice(io.StringIO(text, newline=None), line, None)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    lines_read = 0
    try:
        for row in reader:
            start, lines_read = line + lines_read + 1, reader.line_num
            if not any(row):
                continue
            place = f"{name}, line {start}"
            cells = dict(zip(header, row, strict=False))
            speaker, said = (cells.get(column, "").strip() for column in COLUMNS)
            if any(cell.strip() for cell in row[width:]):
                raise InputError(f"{place}: it has more cells than the header. Put the text in quotes.")
            if bool(id_for(speaker)) != bool(said):
                raise InputError(
                    f"{place}: it has no {'speaker' if said else 'text'}. Fill it in or remove it."
                )
            if said and tuple(map(id_for, (speaker, said))) != COLUMNS:
                yield speaker, said
    except csv.Error:
        place = f"{name}, line {line + lines_read + 1}"
        raise InputError(
            f"{place}: its quotes do not pair up. Put the whole text in quotes, and double those inside it."
        ) from None


def _seats_in(scenario: Scenario, speakers: dict[str, str], name: str) -> dict[str, str]:
    seats = {id_for(label): party.id for party in scenario.parties for label in (party.name, party.id)}
    seats[MEDIATOR] = MEDIATOR
    if strangers := [speaker for key, speaker in speakers.items() if key not in seats]:
        raise InputError(
            f'{name}: "{strangers[0]}" is not a party of {scenario.slug}. '
            f"Use {', '.join(party.id for party in scenario.parties)} or {MEDIATOR}."
        )
    return seats


def _agenda(speakers: dict[str, str], topics: Sequence[str], name: str) -> Agenda:
    parties = [{"id": key, "name": speakers[key]} for key in sorted(speakers) if key != MEDIATOR]
    if not 2 <= len(parties) <= MAX_PARTIES:
        raise InputError(
            f"{name}: the parties who speak number {len(parties)}. There must be 2 to {MAX_PARTIES}."
        )
    title = PurePath(name).stem[:200]
    document = {
        "slug": id_for(title) or "transcript",
        "title": title,
        "topics": [{"id": id_for(topic), "name": topic} for topic in topics or [DEFAULT_TOPIC]],
        "parties": parties,
    }
    return parse(Agenda, document, name)
