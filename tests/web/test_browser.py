"""The page in a real browser, which talks only to the server that the tests start."""

import shutil

import numpy as np
import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

FLAGS = [
    *("--disable-gpu", "--enable-unsafe-swiftshader", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
CELLS = "a\tb\n1\t3\n2\t5\n3\t7\n4\t10\n"
PASTE = """(target, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(browser, address):
    faults = []

    def visit(locale="en-GB", width=1300):
        page = browser.new_page(locale=locale, viewport={"width": width, "height": 800})
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda sent: sent.url.startswith((address, "data:", "blob:")) or faults.append(sent.url),
        )
        page.goto(address)
        return settled(page)

    yield visit
    for context in browser.contexts:
        context.close()
    assert faults == []


def settled(page):
    page.locator("body[aria-busy=false]").wait_for()
    return page


def paste(page, text, target="body"):
    page.locator(target).first.evaluate(PASTE, text)
    return settled(page)


def cell(page, line, column):
    return page.get_by_label(f"Line {line}, column {column}", exact=True)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def expect_slope(page, slope):
    expect(page.locator("#document tr", has_text="Slope")).to_contain_text(f"{slope:.7g}")


def test_paste_drag_click_undo_and_reload(visit):
    page = paste(visit(), CELLS)
    expect_slope(page, 2.3)
    x, y = centre(page.locator("#chart .point").nth(3))
    page.mouse.move(x, y)
    expect(page.locator(".hovertext")).to_contain_text("b: 10")
    page.mouse.down()
    page.mouse.move(x, y + 100, steps=4)
    expect(cell(page, 5, 2)).not_to_have_value("10")  # while the button is still down
    page.mouse.up()
    dragged = float(cell(settled(page), 5, 2).input_value())
    assert centre(page.locator("#chart .point").nth(3)) == pytest.approx((x, y + 100), abs=2)
    expect_slope(page, np.polyfit([1, 2, 3, 4], [3, 5, 7, dragged], 1)[0])

    page.mouse.click(x, y + 100)
    expect(page.get_by_label("Use row 4")).not_to_be_checked()
    page.keyboard.press("Control+z")
    expect(page.get_by_label("Use row 4")).to_be_checked()
    page.get_by_label("Use row 1").uncheck()
    settled(page).reload()
    expect_slope(page, (dragged - 5) / 2)


def test_a_cp932_file_in_japanese_on_a_phone_and_a_switch_to_english(visit):
    page = visit("ja-JP", 375)
    content = '収入,食費\r\n"1,000",３００\r\n"2,000",500\r\n"3,000",750\r\n'.encode("cp932")
    page.set_input_files("#file", {"name": "家計.csv", "mimeType": "text/csv", "buffer": content})
    expect(page.locator("#size")).to_have_text("3 行 × 2 列、cp932")
    expect(page.locator("#document")).to_contain_text("0.225")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_label("English").check()
    expect_slope(page, 0.225)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
        page.get_by_role("button", name="Report (HTML)").click()
    assert "Slope (収入)" in download.value.path().read_text("utf-8")


def test_boxes_keys_bad_input_and_predictions(visit):
    page = visit()
    page.get_by_label("X and Y").check()
    page.fill("#box-x", "1, 2, 3, 4")
    page.fill("#box-y", "3 5 7")
    expect(page.locator("#error")).to_contain_text("X has 4 values and Y has 3")
    page.fill("#box-y", "3 5 7 10")
    expect_slope(page, 2.3)

    cell(page, 4, 2).focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.type("9o")
    expect(page.locator("#error")).to_contain_text("9o")
    expect(cell(page, 5, 2)).to_have_attribute("aria-invalid", "true")
    page.keyboard.press("Backspace")
    expect(page.locator("#error")).to_be_hidden()
    page.keyboard.press("Tab")
    expect(cell(page, 6, 1)).to_be_focused()

    page.get_by_role("tab", name="Code").press("ArrowLeft")
    page.locator("#predict input").fill("100.25")
    page.locator("#invert input").fill("7.5")
    expect(page.locator("#document")).to_contain_text("201.5")
    expect(page.locator("#document")).to_contain_text("3.25")


def test_names_stay_text_and_a_plane_rotates(visit):
    names = ["<b>a</b> &amp; $x$", "<img src=x>", "<a href='x'>c</a>"]
    page = paste(visit(), "\t".join(names) + "\n1\t1\t3\n2\t4\t5\n3\t2\t7\n4\t7\t10\n5\t1\t9\n")
    expect(page.locator("#chart .xtitle")).to_have_text(names[0])
    expect(page.locator("#chart .ytitle")).to_have_text(names[1])
    assert page.locator("main :is(b, img, a)").count() == 0

    page.get_by_label("Several x").check()
    frame = settled(page).locator("#chart .frame")
    eye = "frame => frame.firstChild.layout.scene.camera.eye.x"
    first = frame.evaluate(eye)
    frame.press("ArrowLeft")
    second = frame.evaluate(eye)
    page.wait_for_timeout(1000)  # Plotly holds the camera for half a second after each drawing
    x, y = centre(frame)
    page.mouse.move(x - 200, y)
    page.mouse.down()
    page.mouse.move(x - 300, y, steps=3)
    page.mouse.up()
    frame.press("ArrowRight")  # from where the drag left it, and so not back to the first view
    assert second != pytest.approx(first) != frame.evaluate(eye)


def test_a_late_answer_never_replaces_a_newer_one(visit):
    page, held = visit(), []
    page.route("**/reply", lambda route: held.append(route), times=1)
    page.locator("body").evaluate(PASTE, CELLS)
    paste(page, CELLS.replace("10", "20"))
    expect_slope(page, 5.3)
    assert b"\t10" in held[0].request.post_data_buffer
    assert held[0].request.failure  # it was given up, so its answer can't arrive
