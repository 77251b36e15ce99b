import pytest

from parley.documents import DocumentError, read_json, read_yaml

ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("read", [read_json, read_yaml])
def test_unicode_reads_however_it_was_saved(read, encoding):
    assert read('{"café": 1}\r\n'.encode(encoding), "file") == {"café": 1}


@pytest.mark.parametrize(
    ("read", "content", "words"),
    [
        (read_json, '{"café": 1}'.encode("cp1252"), "Save it as UTF-8"),
        (read_json, '{"a": 1,\n}', "line 2"),
        (read_json, '{"a": 1, "a": 2}', "appears twice"),
        (read_yaml, "a: 1\na: 2", "appears twice"),
        (read_json, "[" * 100_000, "nested deeper"),
        (read_json, "[NaN]", "NaN"),
        (read_yaml, ALIAS_BOMB, "more than the limit"),
        (read_yaml, "a: &a [*a]", "nested deeper"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_bad_document_names_its_cause(read, content, words):
    with pytest.raises(DocumentError, match=f"^file.*{words}"):
        read(content, "file")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("a:\n\tb: 1\n", "spaces and not tabs"),
        ("```yaml\na: 1\n```\n", "remove any ```"),
        ("a:\N{NO-BREAK SPACE}1\nb: 2\n", "plain space"),
    ],
)
def test_a_common_slip_in_yaml_comes_with_its_remedy(content, advice):
    with pytest.raises(DocumentError, match=advice):
        read_yaml(content, "study.yaml")
