import io
import json
import shlex

import numpy as np
import openpyxl
import polars as pl
import pytest

from kaiki.web.setup import EXAMPLES, example_text

LINE = "x\ty\n1\t3\n2\t5\n3\t7\n4\t10\n"
GROUPS = "g,x,y,z\n" + "".join(f"{'ab'[i % 2]},{i},{i * i % 7 + 2 * i},{i % 5 + 1}\n" for i in range(1, 15))


def layers(page, kind):
    return [layer for layer in page["picture"]["chart"]["panels"][0]["layers"] if layer["type"] == kind]


def assert_line_fits(page, x, y):
    through = np.array(layers(page, "Line")[-1]["through"])
    assert through[:, 1] == pytest.approx(np.polyval(np.polyfit(x, y, 1), through[:, 0]))


def states(page):
    return [line["state"] for line in page["sheet"]["lines"]]


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_has_every_tab_and_every_view(ask, name):
    def page(lang, **fields):
        shown = ask(example_text(name, lang), lang=lang, model=EXAMPLES[name], **fields)
        assert not {"error", "tab_error"} & shown.keys()
        return shown

    for view in page("en")["picture"]["views"]:
        assert page("en", view=view, switches=["residuals", "squares", "zones"])["picture"]["view"] == view
    for tab in ("result", "working", "diagnostics"):
        assert page("ja", tab=tab)["tab"]["parts"]


def test_each_line_is_marked_with_what_became_of_it(ask):
    page = ask("Results\n\nname,x,y\na,1,3\nb,2,\nc,3,7\nd,4,9\ne,5,12\nTotal,15,31\n", excluded=[6])
    assert states(page) == ["skipped", "skipped", "header", "used", "skipped", "used", "excluded", "used", "skipped"]
    assert page["sheet"]["lines"][4]["faults"] == [2]
    assert_line_fits(page, [1, 3, 5], [3, 7, 12])
    assert [(layer["lines"], layer["rows"]) for layer in layers(page, "Points")] == [
        ([3, 5, 7], [0, 2, 4]),
        ([6], [3]),
    ]


def test_an_edit_does_not_turn_a_total_into_data(ask):
    page = ask("name,x,y\na,1,3\nb,2,5\nc,3,8\nTotal,6,16\n", edits=[[1, 2, 4.5]])
    assert_line_fits(page, [1, 2, 3], [4.5, 5, 8])


def test_a_dragged_value_takes_the_decimal_mark_of_its_column(ask):
    page = ask("x;y\n1;3,5\n2;5,1\n3;7,2\n", edits=[[2, 1, 6.125]])
    assert page["sheet"]["lines"][2]["cells"] == ["2", "6,125"]
    assert_line_fits(page, [1, 2, 3], [3.5, 6.125, 7.2])


def test_a_row_stays_left_out_when_one_above_it_is_emptied(ask):
    page = ask(LINE + "5\t99\n", excluded=[5], edits=[[1, 0, ""], [1, 1, ""]])
    assert_line_fits(page, [2, 3, 4], [5, 7, 10])


def test_a_table_can_be_typed_into_an_empty_one(ask):
    assert ask("x\ty\n")["sheet"]["width"] == 2
    edits = [[line, position, str(line * (position + 1))] for line in (1, 2, 3) for position in (0, 1)]
    assert_line_fits(ask("x\ty\n", edits=edits), [1, 2, 3], [2, 4, 6])


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("x", "y"), (1, 3), (2, 5), (3, 7), (4, 10)]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def parquet():
    pl.DataFrame({"x": [1, 2, 3, 4], "y": [3.0, 5, 7, 10]}).write_parquet(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        workbook,
        parquet,
        lambda: LINE.encode("utf-16"),
        lambda: LINE.replace("\t", "  "),
        lambda: "x,1,2,3,4\ny,3,5,7,10\n",
    ],
)
def test_every_kind_of_file_can_be_edited(ask, make):
    assert_line_fits(ask(make(), edits=[[4, 1, 9.5], [5, 0, "5"], [5, 1, "12"]]), range(1, 6), [3, 5, 7, 9.5, 12])


def test_the_far_end_of_a_large_file_can_be_seen_edited_and_left_out(ask):
    x = np.arange(80_000.0)
    y = 2 * x + x % 7
    text = "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y))
    y[70_000] = 1e7
    page = ask(text, first_line=70_000, edits=[[70_001, 1, 1e7]], excluded=[70_002])
    assert states(page)[:3] == ["used", "used", "excluded"]
    assert layers(page, "Density")
    assert_line_fits(page, np.delete(x, 70_001), np.delete(y, 70_001))


@pytest.mark.parametrize(
    "boxes",
    [
        "1\n2\n3\f1,200.0\n1,500\n1,900",
        "1, 2, 3\f1200 1500 1900",
        "1,2,3,\f高さ\n1200\n1500\n1900\n",
        "１、２、３\f1200\t1500\t1900",
    ],
)
def test_boxes_take_values_as_people_type_them(ask, boxes):
    assert_line_fits(ask(boxes, origin="boxes"), [1, 2, 3], [1200, 1500, 1900])


def test_boxes_of_unequal_length_are_refused(ask):
    assert "X has 3 values and Y has 2" in ask("1 2 3\f4 5", origin="boxes")["error"]


def test_a_bad_cell_is_named_and_marked(ask):
    page = ask(LINE + "5\t12o\n6\t14\n")
    assert "12o" in page["error"]
    assert page["sheet"]["lines"][5]["faults"] == [1]


def test_answers_are_marked_on_the_curve(ask):
    page = ask(LINE, tab="predict", predict={"x": "10"}, invert="5.1")
    assert layers(page, "Points")[-1]["at"] == pytest.approx(np.array([[10, 23.5], [2, 5.1]]))
    dated = ask(
        "day,y\n2024-01-01,1\n2024-01-02,3\n2024-01-04,7\n", tab="predict", predict={"day": "2024/1/3"}, invert="9"
    )
    assert layers(dated, "Points")[-1]["dates"][0] == ["2024-01-03", "2024-01-05"]


def test_a_slip_in_a_question_leaves_the_fit(ask):
    page = ask(LINE, tab="predict", predict={"x": "abc"})
    assert "abc" in page["tab_error"]
    assert_line_fits(page, [1, 2, 3, 4], [3, 5, 7, 10])


def test_nothing_in_a_request_is_taken_for_a_path(ask, tmp_path):
    (path := tmp_path / "private.csv").write_text("x,y\n1,77777\n2,88888\n3,99990\n")
    for page in (
        ask(str(path), name=str(path)),
        ask(str(tmp_path / "*.csv")),
        ask("-"),
        ask(LINE, name=str(path), tab="predict", predict={"x": str(path)}),
        ask(LINE, tab="predict", invert=str(path)),
    ):
        assert page.keys() & {"error", "tab_error"}
        assert "77777" not in json.dumps(page)


@pytest.mark.parametrize(
    "model",
    [
        {"kind": "line", "intercept": False, "weighting": "weights", "weight": "1/x^2", "level": 0.9},
        {"kind": "polynomial", "degree": 3, "y": 2, "by": 0},
        {"kind": "several", "y": 2, "robust": True},
        {"kind": "trend"},
        {"kind": "trend", "trend": "power"},
        {"kind": "equation", "equation": "-a*x^2 + b", "y": 2},
        {"kind": "equation", "equation": "y = a*z + b*x"},
        {"kind": "formula", "formula": "log(y) ~ x + g"},
        {"kind": "shape", "shape": "plane", "method": "algebraic"},
        {"kind": "shape", "shape": "line", "by": 0},
        {"kind": "describe", "weighting": "counts", "weight": "z"},
    ],
    ids=str,
)
def test_the_command_and_the_python_give_the_result_of_the_page(ask, run, tmp_path, model):
    from kaiki.render.html import fragment

    request = {"model": model, "edits": [[3, 2, 8.25]], "excluded": [5], "reading": {"decimal": "."}}
    request |= {"name": "my data.csv", "origin": "file"}
    code, file = ask(GROUPS, tab="code", **request)["tab"], ask(GROUPS, download="data", **request)
    assert code["file"] == file.file_name
    (tmp_path / file.file_name).write_bytes(file.content)
    exec(code["python"], names := {})
    assert json.loads(run(*shlex.split(code["command"])[1:], "--json").stdout) == names["result"].to_dict()
    assert ask(GROUPS, **request)["tab"]["parts"] == [{"html": fragment(names["result"].summary_document(), "en")}]


def test_downloads_are_what_their_names_say(ask):
    files = {kind: ask(LINE, download=kind, predict={"x": "123.5"}) for kind in ("html", "xlsx", "png", "svg")}
    assert [file.file_name for file in files.values()] == [f"data-kaiki.{kind}" for kind in files]
    assert b"284.55" in files["html"].content  # 2.3 × 123.5 + 0.5
    assert openpyxl.load_workbook(io.BytesIO(files["xlsx"].content)).sheetnames
    assert files["png"].content.startswith(b"\x89PNG")
    assert b"<svg" in files["svg"].content


def test_dates_have_round_ticks_and_are_not_dragged(ask):
    page = ask("day,y\n2024-01-15,1\n2024-03-02,3\n2024-05-20,4\n")
    x, y = page["picture"]["chart"]["panels"][0]["axes"]
    assert x["names"][1:3] == ["2024-02-01", "2024-03-01"]
    assert (x["position"], y["position"]) == (None, 1)
