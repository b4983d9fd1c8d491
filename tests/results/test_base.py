"""Pictures, reports and notebooks, through the methods that every result has."""

import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import numpy as np
import openpyxl
import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure

import kaiki
from kaiki.render.pictures import encode

NAME = "<b>$x_1$ & 50%"
X, Y = [1, 2, 3, 4, 5, 6], [11, 19, 30, 41, 48, 52]
TABLE = {"a": X, "b": [3, 1, 4, 1, 5, 9], "g": list("pqpqpq"), "y": Y}


@pytest.fixture(scope="module")
def awkward():
    """A result with a single picture, which keeps each report quick."""
    return kaiki.fit_sums(6, 3.5, 33.5, 17.5, 151.5, 1337.5, x_name=NAME, y_name="=体重~#^{µ}\\|--")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text, self.sources = set(), "", []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_html_stands_alone_and_keeps_names_as_text(awkward, tmp_path):
    awkward.report(tmp_path / "r.html", lang="ja")
    source = (tmp_path / "r.html").read_text("utf-8")
    page = Page(source)
    assert NAME in page.text and "計算過程" in page.text
    assert {"math", "mfrac", "table", "img"} <= page.tags and not {"b", "script", "link"} & page.tags
    assert all(address.startswith("data:") for address in page.sources)
    assert all(ElementTree.fromstring(math) is not None for math in re.findall("<math.*?</math>", source))


def test_markdown_keeps_names_as_text_and_its_pictures_beside_it(awkward, tmp_path):
    awkward.report(tmp_path / "my report.md")
    page = Page(MarkdownIt("js-default", {"html": True}).render((tmp_path / "my report.md").read_text("utf-8")))
    assert page.text.count(NAME) >= 3 and "b" not in page.tags and "table" in page.tags
    assert [(tmp_path / source).read_bytes()[1:4] for source in page.sources] == [b"PNG"]


def test_a_workbook_holds_numbers_as_numbers_and_no_formula_from_a_name(tmp_path):
    kaiki.describe({"=1+1": X, NAME: Y}, quartiles="halves").report(tmp_path / "r.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "r.xlsx")["Report"] for cell in row]
    assert {NAME, "=1+1", 33.5} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


@pytest.mark.parametrize(("engine", "lang"), [("pdflatex", "en"), ("lualatex", "ja"), ("xelatex", "ja")])
def test_latex_compiles(awkward, engine, lang, tmp_path):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"{engine} or pdftotext is not installed")
    latin = kaiki.fit_sums(6, 3.5, 33.5, 17.5, 151.5, 1337.5, x_name=NAME, y_name='[~#^{µ}\\|"--')
    result = awkward if lang == "ja" else latin
    result.report(tmp_path / "r.tex", lang=lang, derivation=True)
    log = subprocess.run([engine, "-halt-on-error", "r.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert log.returncode == 0, log.stdout[-1000:]
    assert b"Missing character" not in (tmp_path / "r.log").read_bytes()
    text = subprocess.run(["pdftotext", "r.pdf", "-"], cwd=tmp_path, capture_output=True).stdout.decode()
    assert NAME in text and ("回帰直線" in text) == (lang == "ja")


def test_a_notebook_gets_tables_equations_and_pictures(awkward):
    assert {"table", "math"} <= Page(awkward._repr_html_()).tags
    assert "mfrac" in Page(awkward.explain()._repr_html_()).tags
    assert awkward.plot()._repr_png_().startswith(b"\x89PNG")
    assert repr(awkward) == repr(awkward.summary()) == awkward.summary()


@pytest.mark.filterwarnings("error")
def test_plotting_into_given_axes_changes_no_setting_and_finds_every_glyph(awkward):
    before, figure = dict(matplotlib.rcParams), Figure()
    left, right = figure.subplots(1, 2)
    assert awkward.plot(ax=right, lang="ja") is figure
    encode(figure, "png", 40)
    assert right.get_xlabel() == NAME and not right.xaxis.label.get_parse_math()
    assert not left.has_data() and dict(matplotlib.rcParams) == before


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("make", "kinds"),
    [
        (lambda: kaiki.fit(X, Y), "fit residuals squares zones standardised"),
        (lambda: kaiki.fit_formula("y ~ I(1/(a - 3.5))", TABLE, sigma="b"), "fit squares"),
        (lambda: kaiki.fit_formula("y ~ a * b", TABLE), "fit observed"),
        (lambda: kaiki.fit_formula("y ~ a + g", TABLE), "fit residual-plot"),
        (lambda: kaiki.fit(np.datetime64("2024-01-01") + np.array(X) * 40, Y), "fit"),
        (lambda: kaiki.describe(TABLE), "correlation histogram variance"),
        (lambda: kaiki.describe(TABLE, ["a", "y"], by="g"), "box scatter"),
        (lambda: kaiki.describe([7]), "histogram box variance"),
    ],
)
def test_each_kind_is_drawn(make, kinds):
    result = make()
    assert result.plot_kinds[0] == kinds.split()[0]
    for kind in kinds.split():
        picture = result.plot(kind=kind, lang="ja")
        assert picture.axes[0].has_data() and encode(picture, "png", 30)


def test_the_squares_and_rectangles_have_the_areas_that_they_stand_for():
    fit = kaiki.fit(X, [1, 9, 2, 8, 3, 12])

    def area(panel):
        layers = [layer for layer in panel.layers if type(layer).__name__ == "Rectangles"]
        return sum((layer.starts - layer.ends).prod(axis=1).sum() for layer in layers)

    squares, zones, standardised = (fit.figures()[kind]().panels[0] for kind in ("squares", "zones", "standardised"))
    assert abs(area(squares)) / squares.stretch == pytest.approx(fit.rss)
    assert area(zones) / 6 == pytest.approx(np.cov(X, [1, 9, 2, 8, 3, 12], ddof=0)[0, 1])
    assert area(standardised) / 6 == pytest.approx(fit.r)


def test_a_picture_of_many_points_is_small_and_shows_the_outlier(tmp_path):
    x, noise = np.random.default_rng(0).normal(size=(2, 300_000))
    noise[123] = 40
    picture = kaiki.fit(x, x + noise).plot(tmp_path / "many.svg")
    assert (tmp_path / "many.svg").stat().st_size < 300_000
    assert picture.axes[0].collections[0].get_offsets()[:, 1].max() == x[123] + 40


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda fit: fit.plot(kind="pie"), "Choose from: fit"),
        (lambda fit: fit.plot("a.jpg"), ".png, .svg, .pdf"),
        (lambda fit: fit.plot(ax=Figure().add_subplot()), "3-D"),
        (lambda fit: fit.report("a.docx"), ".html"),
        (lambda fit: fit.summary("fr"), "en, ja"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(kaiki.UsageError, match=words):
        call(kaiki.fit_formula("y ~ a + b", TABLE))
