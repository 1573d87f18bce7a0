import csv
import json

import numpy as np
import pyarrow.parquet as pq
import pytest
from fakes import Colours
from PIL import Image
from references import label_agreement, nearest

import vicinal
from vicinal import VicinalError


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_exports_hold_the_raw_vectors(photos, tmp_path):
    collection = vicinal.embed(photos, model=Colours())
    table = pq.read_table(collection.export(tmp_path / "out.parquet"))
    assert table["id"].to_pylist() == collection.ids
    assert table["vector"].to_pylist() == collection.vectors.tolist()
    assert json.loads(table.schema.metadata[b"vicinal.space"])["model"] == "colours"
    np.testing.assert_array_equal(
        np.load(collection.export(tmp_path / "out.npy")), collection.vectors
    )
    assert [row["id"] for row in read_csv(tmp_path / "out.ids.csv")] == collection.ids
    last = read_csv(collection.export(tmp_path / "out.CSV"))[-1]
    assert (float(last["vector_47"]), last["label"]) == (collection.vectors[-1, 47], "chelsea")


def test_names_stay_text_in_spreadsheets_terminals_and_notebooks(tmp_path):
    for shade, name in enumerate(["=1+1/@a.png", "-5/\x1b[2J<b>.png"]):
        (tmp_path / "in" / name).parent.mkdir(parents=True)
        Image.new("L", (4, 4), shade).save(tmp_path / "in" / name)
    collection = vicinal.embed(tmp_path / "in", model=Colours())
    rows = read_csv(collection.export(tmp_path / "out.csv"))
    assert [(row["id"][:3], row["label"]) for row in rows] == [("'-5", "-5"), ("'=1", "'=1+1")]
    hits = collection.search(np.ones(48))
    assert "\\x1b[2J" in str(hits)
    assert "&lt;b&gt;" in hits._repr_html_()


def test_the_source_is_never_overwritten(tmp_path):
    path = tmp_path / "m.npy"
    np.save(path, np.eye(5))
    collection = vicinal.embed(path)
    for write in (collection.export, collection.map().save):
        with pytest.raises(VicinalError, match="part of the source"):
            write(tmp_path / "." / "m.npy")
    np.testing.assert_array_equal(np.load(path), np.eye(5))


def test_a_plot_may_be_redrawn_among_the_photos_but_replaces_none(photos):
    Image.new("RGB", (9, 9), "red").save(photos / "red.png")
    for _ in range(2):
        drawn = vicinal.embed(photos, model=Colours()).map("pca")
        drawn.save(photos / "map.png")
        assert len(drawn.positions) == 10
    with pytest.raises(VicinalError, match="part of the source"):
        drawn.save(photos / "red.png")


def test_a_map_is_saved_in_the_order_of_its_source(digits, tmp_path):
    vectors, labels = digits
    drawn = vicinal.embed(vectors).map()
    positions = np.load(drawn.save(tmp_path / "map.npy"))
    assert label_agreement(positions, labels) > 0.97
    table = pq.read_table(drawn.save(tmp_path / "map.parquet"))
    np.testing.assert_array_equal(np.c_[table["x"], table["y"]], positions)


@pytest.mark.parametrize(("metric", "best"), [("euclidean", 0), ("cosine", 1)])
def test_search_obeys_the_metric_and_leaves_out_its_own_id(metric, best):
    vectors = np.random.default_rng(0).normal(size=(40, 6))
    vectors[9] = vectors[2]
    collection = vicinal.embed(vectors, metric=metric)
    rows, distances = (part[9] for part in nearest(vectors, 99, metric=metric))
    hits = collection.search(id=9, k=99)
    assert [hit.id for hit in hits] == [str(row) for row in rows]
    np.testing.assert_allclose([hit.score for hit in hits], best - distances, atol=1e-5)
    assert [hit.id for hit in collection.search(vectors[9], k=2)] == ["2", "9"]


def test_a_query_from_another_revision_is_refused(photos):
    folder, newer = vicinal.embed(photos, model=Colours()).folder, Colours()
    newer.revision = "2"
    with pytest.raises(VicinalError, match=r"'colours', '1'.*'colours', '2'"):
        vicinal.embed(folder, model=newer).search(photos / "chelsea/00.jpg")
