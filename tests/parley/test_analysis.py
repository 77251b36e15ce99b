import math
import subprocess
import sys

import pytest

from parley.analysis.intervals import margin
from parley.analysis.spreadsheets import as_text, read_csv
from parley.documents import DocumentError


def rows_of(text):
    return list(read_csv(text.encode(), "a.csv", lambda cells: cells[:2] == ["who", "what"]))


def test_the_margin_is_students():
    assert margin([1, 2, math.nan, 3]) == pytest.approx(4.302653 / math.sqrt(3))
    assert math.isnan(margin([1]))


@pytest.mark.parametrize("cell", ["=1+1", " @SUM(A1)", "\tA", "＝1", "'kept"])
def test_a_formula_stays_text(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("separator", ",;\t|")
def test_rows_are_numbered_as_a_spreadsheet_and_as_an_editor_show_them(separator):
    text = 'Notes, of; May\nwho~what\nA~"One\r\ntwo"\n~\nwho~what\nB~ Three \n'.replace("~", separator)
    assert rows_of(text) == [(2, 2, ["who", "what"]), (3, 3, ["A", "One\ntwo"]), (6, 7, ["B", "Three"])]


def test_an_open_quote_is_named_where_it_opens():
    with pytest.raises(DocumentError, match="line 2: its quotes do not pair up"):
        rows_of('who,what\nA,"One\nB,Two\n')


def test_analysis_needs_no_django():
    modules = ", ".join(f"parley.analysis.{name}" for name in ("figures", "intervals", "spreadsheets"))
    code = f"import sys, {modules}; sys.exit('django' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
