import io

import numpy as np
import pytest
from fakes import Colours
from PIL import Image, ImageColor
from playwright.sync_api import expect
from references import nearest
from scipy import ndimage

import vicinal
from vicinal.render.palette import label_colours


@pytest.fixture
def visit(browser):
    """Opens a file offline, and fails the test on any error or request."""
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 700})
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))

    def visit(path):
        page.on(
            "request", lambda r: r.url.startswith((path.as_uri(), "blob:")) or faults.append(r.url)
        )
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield visit
    context.close()
    assert faults == []


def dots(page, colour):
    """The centres (x, y) of the spots of one colour that are on the screen."""
    page.wait_for_timeout(400)
    box = page.locator("#map").bounding_box()
    shot = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB"), float)
    on_white = 0.85 * np.array(ImageColor.getrgb(colour)) + 0.15 * 255
    inside = ndimage.binary_erosion(np.abs(shot - on_white).max(axis=2) < 25, iterations=2)
    spots, count = ndimage.label(inside)
    centres = ndimage.center_of_mass(inside, spots, range(1, count + 1))
    return np.reshape(centres, (-1, 2))[:, ::-1] + (box["x"], box["y"])


def test_hover_click_legend_zoom_and_pan(visit, tiles, tmp_path):
    photos = vicinal.embed(tiles, model="dinov2-small")
    page = visit(photos.explore(tmp_path / "page.html"))
    assert str(tiles) not in (tmp_path / "page.html").read_text("utf-8")
    colours = label_colours(photos.labels)

    x, y = dots(page, colours["astronaut"])[0]
    page.mouse.move(x - 1, y)
    page.mouse.move(x, y)
    expect(page.locator("#tooltip .label")).to_have_text("astronaut")
    assert (
        page.locator("#tooltip img").evaluate(
            "image => image.decode().then(() => image.naturalWidth)"
        )
        == 160
    )

    page.mouse.click(x, y)
    row = photos.ids.index(page.locator("#selected .id").inner_text())
    wanted = [photos.ids[other] for other in nearest(photos.vectors, 12, metric="cosine")[0][row]]
    assert page.locator("#neighbors .id").all_text_contents() == wanted
    page.locator("#neighbors button").nth(3).click()
    expect(page.locator("#selected .id")).to_have_text(wanted[3])
    page.keyboard.press("Escape")
    expect(page.locator("#hint")).to_be_visible()

    page.get_by_role("button", name="brick").click()
    assert len(dots(page, colours["astronaut"])) == 0
    before = dots(page, colours["brick"])
    page.mouse.move(*before[0])
    page.mouse.wheel(0, 300)
    page.mouse.move(5, 60)
    zoomed = dots(page, colours["brick"])
    assert np.ptp(zoomed, axis=0).max() < 0.9 * np.ptp(before, axis=0).max()
    page.get_by_role("button", name="Reset view").click()
    page.mouse.move(5, 60)
    page.mouse.down()
    page.wait_for_timeout(100)
    page.mouse.move(20, 70, steps=3)
    page.wait_for_timeout(200)
    page.mouse.up()
    np.testing.assert_allclose(
        dots(page, colours["brick"]) - before, [[15, 10]] * len(before), atol=2
    )


def test_hostile_names_stay_text(visit, tmp_path):
    name = "<!--<script></script><img src=x onerror=\"document.title='run'\">.png"
    path = tmp_path / "<b>title" / name
    path.parent.mkdir(parents=True)
    Image.new("RGB", (9, 9), "red").save(path)
    photos = vicinal.embed(tmp_path / "<b>title", model=Colours())
    page = visit(photos.explore(tmp_path / "page.html"))
    x, y = dots(page, label_colours(["any"])["any"])[0]
    page.mouse.click(x, y)
    expect(page.locator("#selected .id")).to_have_text(name)
    assert page.title() == "<b>title · Vicinal"


def test_thumbnails_shrink_to_the_budget_and_none_is_dropped(tiles, tmp_path, monkeypatch):
    monkeypatch.setattr("vicinal.render.page.THUMBNAIL_BUDGET", 90_000)
    text = vicinal.embed(tiles, model=Colours()).explore(tmp_path / "page.html").read_text("utf-8")
    thumbnails = text.split('id="thumbnails">')[1].split("<")[0]
    assert len(thumbnails.split()) == 47
    assert len(thumbnails) < 90_000
