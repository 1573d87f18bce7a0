import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from skimage import data as samples

from vicinal.errors import UnreadableItem
from vicinal.sources.decoding import decode, thumbnail

CAT = Image.fromarray(samples.chelsea())


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_exif_orientation_is_applied_once(orientation, kind):
    tagged = CAT.reduce(4)
    tagged.getexif()[0x0112] = orientation
    tagged.info["exif"] = tagged.getexif().tobytes()
    file = saved(tagged, kind, exif=tagged.info["exif"])
    assert difference(decode(file), ImageOps.exif_transpose(tagged)) < 6


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_sixteen_bit_grey_is_scaled(kind):
    grey = CAT.convert("L")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    assert difference(decode(saved(deep, kind)), grey.convert("RGB")) == 0


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("P", "GIF"), ("RGBA", "WEBP")])
def test_other_modes_show_the_same_picture(mode, kind):
    image = CAT.quantize() if mode == "P" else CAT.convert(mode)
    assert difference(decode(saved(image, kind)), CAT) < 5


def test_an_animation_gives_its_first_frame():
    file = saved(CAT, "PNG", save_all=True, append_images=[ImageOps.invert(CAT)])
    assert difference(decode(file), CAT) == 0


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_dark_drawing_on_a_clear_ground_lies_on_white(mode):
    drawing = Image.new("RGBA", (8, 8), (0, 0, 0, 0))
    drawing.putpixel((1, 1), (0, 0, 0, 255))
    shown = decode(saved(drawing.convert(mode)))
    assert (shown.getpixel((0, 0)), shown.getpixel((1, 1))) == ((255, 255, 255), (0, 0, 0))


def test_a_colour_profile_is_applied_and_a_broken_one_passed_over():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    bgr = Image.merge("RGB", CAT.split()[::-1])
    assert difference(decode(saved(bgr, icc_profile=swapped)), CAT) < 1
    assert difference(decode(saved(CAT, icc_profile=b"nonsense")), CAT) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_large_picture_is_read_small_but_never_below_the_side(kind):
    assert 200 <= min(decode(saved(CAT.resize((2700, 1800)), kind), 200).size) < 400


def absurd_png():
    file = bytearray(saved(Image.new("L", (1, 1))))
    file[16:24] = struct.pack(">II", 100_000, 100_000)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    return bytes(file)


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        (b"", "empty"),
        (b"<html>404</html>", "not an image"),
        (saved(CAT, "JPEG")[:5000], "truncated"),
        (saved(CAT, "EPS"), "not an image"),
        (absurd_png(), "pixels"),
    ],
    ids=["empty", "text", "cut off", "postscript", "absurd"],
)
def test_what_cannot_be_read_says_why(file, reason):
    with pytest.raises(UnreadableItem, match=reason):
        decode(file)


def test_a_thumbnail_holds_no_metadata():
    exif = Image.Exif()
    exif[0x013B] = "secret artist"
    assert b"secret" not in thumbnail(decode(saved(CAT, "JPEG", exif=exif, comment="secret")))
