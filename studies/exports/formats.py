"""The same tables for other programs: Parquet, SPSS, and a Frictionless data package."""

import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from studies.exports.tables import Column, ColumnType, installed_tables
from studies.models import Study

Columns = dict[str, list[Column]]
# SPSS holds a table in memory, and pads each text to the longest. The logs would be too large for it.
FOR_SPSS = ("participants", "sessions", "rooms")
SPSS_NAME, SPSS_LABEL, SPSS_VALUE_LABEL = 64, 256, 120
BLOCK_BYTES = 2**22
FIELDS: dict[ColumnType, dict[str, Any]] = {
    "text": {"type": "string"},
    "json": {"type": "string"},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "boolean": {"type": "boolean", "trueValues": ["1"], "falseValues": ["0"]},
    "time": {"type": "datetime", "format": "%Y-%m-%dT%H:%M:%S.%f%z"},
}


def can_write_spss() -> bool:
    return find_spec("pyreadstat") is not None


def write_formats(study: Study, folder: Path, columns: Columns, encoding: str) -> None:
    """From the CSV files that are in the folder."""
    for name, described in columns.items():
        _write_parquet(folder / f"{name}.csv", described)
        (folder / f"{name}.sav").unlink(missing_ok=True)
        if name in FOR_SPSS and can_write_spss():
            _write_spss(folder / f"{name}.parquet", described)
    package = {
        "profile": "tabular-data-package",
        "name": study.slug.lower(),
        "title": study.title,
        "format_version": 1,
        "resources": [
            {
                "profile": "tabular-data-resource",
                "name": table.name,
                "path": f"{table.name}.csv",
                "description": f"One row is: {table.description}",
                "encoding": encoding,
                "dialect": {"delimiter": ",", "doubleQuote": True, "skipInitialSpace": False},
                "schema": _schema(table.name, columns[table.name]),
            }
            for table in installed_tables()
        ],
    }
    (folder / "datapackage.json").write_text(
        json.dumps(package, indent=1, ensure_ascii=False) + "\n", "utf-8"
    )


def _schema(table: str, columns: list[Column]) -> dict[str, Any]:
    fields = [
        {"name": column.name, "description": column.description, **FIELDS[column.type]}
        | (
            {"categories": [{"value": v, "label": label} for v, label in column.labels.items()]}
            if column.labels
            else {}
        )
        for column in columns
    ]
    if table == "participants":
        return {"fields": fields, "primaryKey": ["participant"]}
    person = {"fields": ["participant"], "reference": {"resource": "participants", "fields": ["participant"]}}
    return {"fields": fields, "foreignKeys": [person]}


def _write_parquet(source: Path, columns: list[Column]) -> None:
    """A block at a time. Text loses the apostrophe that guards it in a spreadsheet."""
    import pyarrow as arrow
    from pyarrow import compute, csv, parquet

    types = {
        "integer": arrow.int64(),
        "number": arrow.float64(),
        "boolean": arrow.bool_(),
        "time": arrow.timestamp("ms", "UTC"),
    }
    fields = [
        arrow.field(
            column.name,
            types.get(column.type, arrow.string()),
            metadata={"label": column.description}
            | ({"value_labels": json.dumps(column.labels)} if column.labels else {}),
        )
        for column in columns
    ]
    schema = arrow.schema(fields, {"format_version": "1"})
    blocks = csv.open_csv(
        source,
        csv.ReadOptions(block_size=BLOCK_BYTES, use_threads=False),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(column_types=schema, null_values=[""], strings_can_be_null=True),
    )
    with blocks, parquet.ParquetWriter(source.with_suffix(".parquet"), schema) as writer:
        for block in blocks:
            cells = [
                compute.replace_substring_regex(each, r"\A'", "", max_replacements=1)
                if each.type == arrow.string()
                else each
                for each in block.columns
            ]
            writer.write_batch(arrow.record_batch(cells, schema=schema))


def _write_spss(source: Path, columns: list[Column]) -> None:
    import pandas
    import pyreadstat

    table, cells, labels, value_labels = pandas.read_parquet(source), {}, [], {}
    for place, column in enumerate(columns):
        name, values = _spss_name(column.name, place), table[column.name]
        if column.type == "time":
            cells[name] = values.dt.tz_localize(None)
        else:
            cells[name] = values.fillna("") if column.type in ("text", "json") else values.astype(float)
        labels.append(_cut(column.description, SPSS_LABEL))
        if meanings := ({0: "No", 1: "Yes"} if column.type == "boolean" else column.labels):
            value_labels[name] = {
                float(value): _cut(text, SPSS_VALUE_LABEL) for value, text in meanings.items()
            }
    pyreadstat.write_sav(
        pandas.DataFrame(cells),
        str(source.with_suffix(".sav")),
        file_label="Parley export, format version 1",
        column_labels=labels,
        variable_value_labels=value_labels,
        row_compress=True,
    )


def _spss_name(name: str, place: int) -> str:
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)
    return name if plain == name and len(name) <= SPSS_NAME else f"{plain[: SPSS_NAME - 6]}_{place}"


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
