import pytest

from gazecore import SourceError
from gazecore.storage import escape_formula, read_table
from helpers.memory import limit_allocation

TEXT = "image,x,width_px\na.jpg,0.25,1920\nb.jpg,0.5,1920\n"
VARIANTS = {
    "original": TEXT.encode(),
    "bom_crlf": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "column_spelling": TEXT.replace("width_px", "Width PX").encode(),
    "decimal_comma": TEXT.replace(",", ";").replace(";0.", ";0,").encode(),
    "tabs": TEXT.replace(",", "\t").encode(),
    "padding": TEXT.replace(",", " , ").encode(),
    "title_and_blank_rows": f"Session 3,,\n\n{TEXT},,\n".encode(),
    "float_without_final_newline": TEXT.replace("1920", "1920.0").rstrip().encode(),
    "utf16": f'Müller, "first\nsep=,\n{TEXT}'.encode("utf-16"),
    "cp1252_title": f'Müller, "first\nsep=,\n{TEXT}'.encode("cp1252"),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


@pytest.mark.parametrize("variant", VARIANTS)
def test_spreadsheet_variant_gives_same_values(path, variant):
    path.write_bytes(VARIANTS[variant])
    rows = list(read_table(path, ("image", "x", "width_px")))
    assert [row.resolve_path("image").name for row in rows] == ["a.jpg", "b.jpg"]
    assert [row.parse_number("x") for row in rows] == [0.25, 0.5]
    assert [row.parse_number("width_px") for row in rows] == [1920, 1920]


@pytest.mark.parametrize(
    ("text", "message"),
    [("y\n1\n", "needs a header row"), ("x,X\n1,2\n", "more than one column named x")],
)
def test_invalid_header_is_reported(path, text, message):
    path.write_text(text)
    with pytest.raises(SourceError, match=message):
        list(read_table(path, ["x"]))


@pytest.mark.parametrize(
    ("chunk", "message"), [(b"a\n", "5,000,000 rows"), (b"aa", "100,000 characters")]
)
def test_oversized_table_is_refused_before_loading(path, chunk, message):
    path.write_bytes(chunk * 6_000_000)
    with limit_allocation(), pytest.raises(SourceError, match=message):
        list(read_table(path, ["x"]))


def test_composed_name_finds_decomposed_file(tmp_path, path):
    (tmp_path / "Zoe\u0308.png").touch()
    path.write_text("image\nZo\u00eb.png\n", "utf-8")
    (row,) = read_table(path, ["image"])
    assert row.resolve_path("image").is_file()


@pytest.mark.parametrize(("text", "expected"), [("=1+1", "'=1+1"), (" @a", "' @a"), ("a=1", "a=1")])
def test_escape_formula(text, expected):
    assert escape_formula(text) == expected
