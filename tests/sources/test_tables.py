import csv
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fakes import Colours
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import vicinal
from vicinal import VicinalError
from vicinal.sources.options import Reading
from vicinal.sources.reading import read_source

TEXTS = [
    ["id", "text", "label"],
    ["007", 'My card, the "blue" one, is lost', "NA"],
    ["7", "Zwei Zeilen;\nmit Umlaut ä", "None"],
    ["1e3", "=SUM(A1) is not a formula", "01"],
]
NUMBERS = [["a", "b", "label"], ["1.5", "-2", "x"], ["0.125", "3e-2", "y"], ["1234.5", "0", "x"]]


def as_csv(rows, separator=",", **options):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, **{"lineterminator": "\n"} | options).writerows(rows)
    return buffer.getvalue()


SAVED = {
    "clean": as_csv,
    "semicolons": lambda rows: as_csv(rows, ";"),
    "tabs": lambda rows: as_csv(rows, "\t"),
    "pipes": lambda rows: as_csv(rows, "|"),
    "windows": lambda rows: "\ufeff" + as_csv(rows, lineterminator="\r\n"),
    "all quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
    "no last newline": lambda rows: as_csv(rows).rstrip(),
    "capitals": lambda rows: as_csv([[f" {name.upper()} " for name in rows[0]], *rows[1:]]),
    "title": lambda rows: "Export of May, 2026\n\n" + as_csv(rows),
    "padded title": lambda rows: as_csv([["My data", "", ""], [""] * 3, *rows], ";"),
    "separator line": lambda rows: "sep=;\n" + as_csv(rows, ";"),
    "empty rows": lambda rows: as_csv([[], *rows[:2], [""] * 3, [" "], *rows[2:], [""] * 3]),
    "empty column": lambda rows: as_csv([[*row, ""] for row in rows]),
    "separator after each row": lambda rows: as_csv([rows[0], *([*row, ""] for row in rows[1:])]),
    "separator after the header": lambda rows: as_csv([[*rows[0], ""], *rows[1:]]),
    "pandas index": lambda rows: as_csv([[n - 1 if n else "", *row] for n, row in enumerate(rows)]),
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="table.csv", /, **choices):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_source(tmp_path / name, Reading(**choices))

    return read


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    texts = read(SAVED[way](TEXTS))
    found = (texts.items["id"].to_pylist(), texts.contents.values, texts.items["label"].to_pylist())
    assert list(map(list, zip(*found, strict=True))) == TEXTS[1:]
    numbers = read(SAVED[way](NUMBERS))
    assert numbers.contents.values.tolist() == [[1.5, -2], [0.125, 0.03], [1234.5, 0]]
    assert numbers.items["id"].to_pylist() == ["0", "1", "2"]


@pytest.mark.parametrize("separator", ";\t,")
def test_decimal_commas(read, separator):
    rows = [[cell.replace(".", ",") for cell in row] for row in NUMBERS]
    assert read(as_csv(rows, separator)).contents.values[:, 0].tolist() == [1.5, 0.125, 1234.5]


@given(
    texts=st.lists(
        st.text(' \t\n,;|"a1é', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=6
    ),
    separator=st.sampled_from(",;\t"),
)
def test_any_texts_survive_the_csv_module(tmp_path_factory, texts, separator):
    path = tmp_path_factory.mktemp("table") / "table.csv"
    path.write_text(as_csv([["id", "text"], *enumerate(texts)], separator), "utf-8")
    assert read_source(path, Reading()).contents.values == texts


def test_one_column_of_unquoted_sentences(read):
    assert read("text\nHello, you\nBye, now\n").contents.values == ["Hello, you", "Bye, now"]
    assert read('text\n"Hello, you"\nBye\n').contents.values == ["Hello, you", "Bye"]


def test_quotes_in_plain_tsv_are_text(read):
    source = read('text\tlabel\n"Never\ta\nsaid "he"\tb\n', "table.tsv")
    assert source.contents.values == ['"Never', 'said "he"']


@pytest.mark.parametrize("header", ["", "0,1\n"])
def test_bare_numbers_lose_no_row(read, header):
    assert read(f"{header}1.5,2\n3,4\n").contents.values.tolist() == [[1.5, 2], [3, 4]]


def test_half_an_emoji_is_no_obstacle(read):
    assert read('{"text": "so \\ud83d"}', "table.jsonl").contents.values == ["so ?"]


@pytest.mark.parametrize("choice", [["v1", "v2"], "v1,V2", "v*", "v1..v2"])
def test_numeric_columns_can_be_named(read, choice):
    source = read("year,v1,v2\n2001,1,2\n2002,3,4\n", vector=choice)
    assert source.contents.values.tolist() == [[1, 2], [3, 4]]
    assert source.items["year"].to_pylist() == [2001, 2002]


def test_a_vector_column_in_every_format(read, tmp_path):
    records = [{"id": "2020-01-01", "v": [1, 2.5], "x": 1}, {"id": "b", "v": [3, 4], "x": "two"}]
    frame = pd.DataFrame(records).astype({"x": str}).set_index(pd.Index([5, 9]))
    frame.to_parquet(tmp_path / "table.parquet")
    for source in (
        read("\n\n".join(map(json.dumps, records)), "table.jsonl"),
        read(frame.to_csv()),
        read("id,v\n2020-01-01,[1.  2.5]\nb,[3. 4.]\n"),
        read_source(tmp_path / "table.parquet", Reading()),
        read_source(frame, Reading()),
        read_source(frame.to_dict("list"), Reading()),
    ):
        assert source.contents.values.tolist() == [[1, 2.5], [3, 4]]
        assert source.items["id"].to_pylist() == ["2020-01-01", "b"]


@pytest.mark.parametrize(
    ("text", "choices", "message"),
    [
        ("", {}, "no rows"),
        ("text,label\n", {}, "a header and no rows"),
        ("text\ncafé\n".encode("cp1252"), {}, "not UTF-8"),
        ("id,text\n1,a\n2,b\n1,c\n", {}, "Rows 0 and 2 have the same id, '1'"),
        ("id,text\n1,a\n,b\n", {}, "Row 1 has no id"),
        ("text,text\na,b\n", {}, "two columns named 'text'"),
        ('id,text\n1,"open\n2,b\n', {}, "line 2.*does not close"),
        ("id,text\n1,a\n2,b,c\n3,d\n", {}, "'2,b,c' has 3"),
        ("a,b\n1,2\n3,oops\n5,6\n", {}, "Row 1 of column 'b' holds 'oops'"),
        ("a,b\n1,2\n3,\n", {}, "Row 1 .* NaN"),
        ('a,b\n"1,234",2\n"5,678",3\n', {}, "'1,234', which is not a plain number"),
        ("a;b\n1.234;2,5\n999;3,5\n", {}, "1.234"),
        ('v\n"[1, 2]"\n"[1]"\n"[3, 4]"\n', {}, "Row 1 of column 'v' holds 1 numbers"),
        ("id,a,b\nx,1,2\ny,3,4\nTotal,4,6\n", {}, "holds totals"),
        ("id,text\n1,hi, you\n2,bye, now\n", {}, "has 2 cells.*has 3"),
        ("a\tb\nr1\t1\t2\nr2\t3\t4\n", {}, "has 2 cells.*has 3"),
        ("5.1,3.5,setosa\n4.9,3,setosa\n7,3.2,other\n", {}, "Add a header"),
        ("a,b,c\n1,2,NA\n3,4,NA\n5,6,7\n", {}, "'c' holds 'NA'"),
        ("file,caption\na.jpg,a dog\n", {}, "--image 'file', --text 'caption'"),
        ("This is the first text here\nand this is the next\n", {}, "not look like a header"),
        ("text,label\na,b\n", {"text": "body"}, "no column 'body'. The columns are text, label"),
        ("text,label\na,b\n", {"label": "kind"}, "no column 'kind'"),
    ],
)
def test_what_is_wrong_or_in_doubt_is_named(read, text, choices, message):
    with pytest.raises(VicinalError, match=message):
        read(text, **choices)


def test_images_by_path_and_as_hugging_face_stores_them(photos):
    wanted = vicinal.embed(photos, model=Colours())
    rows = [[name.replace("/", "\\")] for name in wanted.ids]
    (photos / "list.csv").write_text(
        as_csv([["photo"], *rows, ["https://a.test/b.jpg"], ["no.jpg"]])
    )
    by_path = vicinal.embed(photos / "list.csv", model=Colours())
    np.testing.assert_array_equal(by_path.vectors, wanted.vectors)
    assert [skipped.id for skipped in by_path.report.skipped] == ["9", "10"]

    cells = [{"bytes": (photos / name).read_bytes(), "path": None} for name in wanted.ids]
    features = {"info": {"features": {"label": {"names": ["space", "cat"], "_type": "ClassLabel"}}}}
    table = pa.table({"image": cells, "label": [0] * 4 + [1] * 4 + [-1]})
    pq.write_table(
        table.replace_schema_metadata({"huggingface": json.dumps(features)}), photos / "t.parquet"
    )
    by_bytes = vicinal.embed(photos / "t.parquet", model=Colours())
    np.testing.assert_array_equal(by_bytes.vectors, wanted.vectors)
    assert by_bytes.labels == ["space"] * 4 + ["cat"] * 4 + [None]

    paths = [photos / name for name in wanted.ids]
    for values in (paths, list(map(str, paths)), list(map(Image.open, paths))):
        np.testing.assert_array_equal(
            vicinal.embed(values, model=Colours()).vectors, wanted.vectors
        )


def test_any_metadata_is_stored_and_exported(tmp_path):
    odd = {
        "Sepal.Length": [1.5, None],
        "a `b` 'c'": ["x", None],
        "nothing": [None, None],
        "digest": [True, False],
    }
    frame = pd.DataFrame(
        {"v": [[1, 2], [3, 4]], "tags": [["a"], []], "day": pd.to_datetime(["2020-01-02"] * 2)}
        | odd
    )
    collection = vicinal.embed(frame.astype({"a `b` 'c'": "category"}), vector="v")
    assert collection.to_arrow().select(list(odd)).to_pydict() == odd
    assert '"[""a""]"' in collection.export(tmp_path / "out.csv").read_text()


def test_the_chosen_columns_are_remembered_and_each_keeps_its_vectors(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,b,kind\n[1 2],[5 6 7],x\n[3 4],[8 9 0],y\n")
    vicinal.embed(path, vector="a", label="kind")
    assert vicinal.embed(path).vectors.shape == (2, 2)
    assert vicinal.embed(path, vector="b").labels == ["x", "y"]
    assert vicinal.embed(path, vector="a").report.encoded == 0
    assert vicinal.embed(path, label="").labels == [None, None]
