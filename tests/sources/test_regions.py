import numpy as np
import pytest
from fakes import Colours
from PIL import Image

import vicinal
from vicinal import VicinalError

QUARTERS = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [9, 9, 9]]


@pytest.fixture
def flag(tmp_path):
    """Four colours, 600 x 300 when upright, stored on its side."""
    upright = Image.fromarray(np.reshape(QUARTERS, (2, 2, 3)).astype(np.uint8)).resize(
        (600, 300), 0
    )
    exif = Image.Exif()
    exif[0x0112] = 6
    (tmp_path / "in").mkdir()
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "in/flag.png", exif=exif)
    return tmp_path / "in"


@pytest.mark.parametrize(
    ("columns", "boxes"),
    [
        ("x,y,w,h", ["300,0,300,150", "0,150,300,999"]),
        ("xmin,ymin,xmax,ymax", ["300,0,600,150", "0,150,300,300"]),
        ("left,top,width,height", ["0.5,0,0.5,0.5", "0,0.5,0.5,0.5"]),
        ("bbox", ['"[300, 0, 300, 150]"', '"[0, 150, 300, 150]"']),
    ],
)
def test_boxes_are_cut_from_the_upright_picture(flag, columns, boxes):
    (flag / "boxes.csv").write_text(
        f"file,{columns}\n" + "".join(f"flag.png,{box}\n" for box in boxes)
    )
    vectors = vicinal.embed(flag / "boxes.csv", box=columns, model=Colours()).vectors
    np.testing.assert_array_equal(vectors - 1, np.tile(QUARTERS[1:3], 16))


def test_a_moved_box_is_embedded_again_and_a_bad_one_skipped(flag):
    path = flag / "boxes.csv"
    path.write_text("file,x,y,w,h\nflag.png,0,0,9,9\n")
    vicinal.embed(path, box="x,y,w,h", model=Colours())
    path.write_text("file,x,y,w,h\nflag.png,400,0,9,9\nflag.png,900,0,9,9\nflag.png,5,5,,9\n")
    collection = vicinal.embed(path, model=Colours())
    assert (collection.vectors[:, :3] - 1).tolist() == [QUARTERS[1]]
    assert [skipped.id for skipped in collection.report.skipped] == ["1", "2"]
    with pytest.raises(VicinalError, match="four columns"):
        vicinal.embed(path, box="x,y,h,w", model=Colours())


def test_a_grid_makes_patches_that_can_be_searched(flag):
    patches = vicinal.embed(flag, grid=3, model=Colours())
    assert len(patches) == 1 + 4 + 9
    assert patches.search(Image.new("RGB", (9, 9), "blue"))[0].id == "flag.png#3.2.0"
    assert vicinal.embed(flag, grid=0, model=Colours()).ids == ["flag.png"]
