"""Real files of many formats, held to what Chromium draws."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from vicinal.sources.decoding import decode

pytestmark = pytest.mark.data

DRAW = """async (file) => {
  const bytes = Uint8Array.from(atob(file), (letter) => letter.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes])).catch(() => null);
  if (!image) return null;
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width, image.height];
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, image.width, image.height);
  pen.drawImage(image, 0, 0);
  return canvas.toDataURL().split(",")[1];
}"""


def difference(a, b):
    return (
        np.abs(np.asarray(a, float) - np.asarray(b, float)).mean() if a.size == b.size else np.inf
    )


@pytest.mark.parametrize(
    ("folder", "fewest"), [("pngsuite", 160), ("formats", 15), ("exif-orientation", 18)]
)
def test_pictures_match_chromium(browser, data, folder, fewest):
    page, differences = browser.new_page(), {}
    for path in (data / folder / "images").iterdir():
        ours = decode(path.read_bytes())
        if drawn := page.evaluate(DRAW, base64.b64encode(path.read_bytes()).decode()):
            theirs = Image.open(io.BytesIO(base64.b64decode(drawn))).convert("RGB")
            differences[path.name] = difference(ours, theirs)
    assert len(differences) >= fewest
    assert {name: value for name, value in differences.items() if value > 4} == {}


def test_formats_that_chromium_lacks(data):
    def shown(name, side=None):
        return decode((data / "formats/images" / name).read_bytes(), side)

    for name in ("hopper.tif", "hopper.ppm"):
        assert difference(shown(name), shown("hopper.png")) < 3
    assert difference(shown("tiff_strip_cmyk_jpeg.tif"), shown("pil_sample_cmyk.jpg")) < 12
    assert difference(shown("16bit.cropped.tif"), shown("16bit.MM.cropped.tif")) == 0
    assert np.mean(shown("16_bit_binary.pgm")) < 200
    for name in ("IMG_5195.HEIC", "iphone_13_pro_max.HEIC", "samplefilehub.heif"):
        assert np.std(shown(name, 200)) > 20
