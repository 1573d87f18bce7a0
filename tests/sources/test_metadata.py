import numpy as np
import pandas as pd
import pytest
from fakes import Colours

import vicinal
from vicinal import VicinalError


@pytest.fixture
def labelled(tmp_path):
    np.save(tmp_path / "m.npy", np.eye(3))

    def embed(text, source=tmp_path / "m.npy", **options):
        (tmp_path / "labels.csv").write_text(text)
        return vicinal.embed(source, metadata=tmp_path / "labels.csv", **options)

    return embed


@pytest.mark.parametrize(
    ("text", "ids", "labels"),
    [
        ("kind\nNA\n01\nb\n", "012", ["NA", "01", "b"]),
        ("ID;Label\n2;c\n0;a\n", "012", ["a", None, "c"]),
        ("id,label\nx,a\ny,b\nz,c\n", "xyz", ["a", "b", "c"]),
        ("id,label\n1,a\n2,b\n3,c\n", "123", ["a", "b", "c"]),
    ],
)
def test_a_matrix_is_joined_by_row_or_id(labelled, text, ids, labels):
    collection = labelled(text)
    assert (collection.ids, collection.labels) == (list(ids), labels)


@pytest.mark.parametrize(
    "name", ["chelsea/half.jpg", "photos\\chelsea\\half.jpg", "./photos/chelsea/half.jpg"]
)
def test_a_folder_is_joined_by_the_column_that_names_its_files(labelled, photos, name):
    collection = labelled(
        f"author,where,mood\nme,{name},calm\n", photos, label="mood", model=Colours()
    )
    assert collection.labels == [None] * 8 + ["calm"]
    assert collection.to_arrow()["author"][8].as_py() == "me"


def test_bare_names_serve_only_where_they_are_distinct(labelled, photos):
    text = "name,label\n00,a\n01,b\n"
    assert labelled(text, photos / "astronaut", model=Colours()).labels == ["a", "b", None, None]
    with pytest.raises(VicinalError, match="names the files"):
        labelled(text, photos, model=Colours())


def test_metadata_is_remembered_followed_and_never_overwritten(labelled, tmp_path):
    labelled("label\na\nb\nc\n")
    (tmp_path / "labels.csv").write_text("label\nx\ny\nz\n")
    collection = vicinal.embed(tmp_path / "m.npy")
    assert collection.labels == ["x", "y", "z"]
    with pytest.raises(VicinalError, match="part of the source"):
        collection.export(tmp_path / "labels.csv")


def test_a_data_frame_as_metadata():
    assert vicinal.embed(np.eye(2), metadata=pd.DataFrame({"class": [1.0, np.nan]})).labels == [
        "1",
        None,
    ]


def test_another_number_of_rows_is_refused(labelled):
    with pytest.raises(VicinalError, match="2 rows and the source 3"):
        labelled("label\na\nb\n")
