import io
import re
import zipfile

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import kaiki
from kaiki.render import toolpak
from kaiki.render.reports import workbook_bytes

X = np.array([[1, 5], [2, 3], [3, 8], [4, 1], [5, 9], [6, 4], [7, 7.5]])
Y = np.array([9.0, 7.5, 16, 8, 21, 15.5, 22])


def book(result, lang="en", values=True):
    return openpyxl.load_workbook(io.BytesIO(workbook_bytes([], lang, result.write_sheets)), data_only=values)


def cells(sheet, place):
    return [[cell.value for cell in row] for row in sheet[place]]


def flat(sheet, place):
    return [value for row in cells(sheet, place) for value in row]


def test_every_figure_is_in_the_toolpaks_cell():
    sheet, model = book(kaiki.fit(X, Y, level=0.99)).worksheets[0], sm.OLS(Y, sm.add_constant(X)).fit()
    statistics = [model.rsquared**0.5, model.rsquared, model.rsquared_adj, model.mse_resid**0.5, 7]
    assert_allclose(flat(sheet, "B4:B8"), statistics)
    assert_allclose(flat(sheet, "B12:F12"), [2, model.ess, model.mse_model, model.fvalue, model.f_pvalue])
    assert_allclose(
        flat(sheet, "B13:D13") + flat(sheet, "B14:C14"),
        [4, model.ssr, model.mse_resid, 6, model.centered_tss],
    )
    terms = [
        model.params,
        model.bse,
        model.tvalues,
        model.pvalues,
        model.conf_int(0.05),
        model.conf_int(0.01),
    ]
    assert_allclose(cells(sheet, "B17:I19"), np.column_stack(terms))
    residuals = [np.arange(1, 8), model.fittedvalues, model.resid, model.resid / np.sqrt(model.ssr / 6)]
    assert_allclose(cells(sheet, "A26:D32"), np.transpose(residuals))
    assert_allclose(cells(sheet, "F26:G32"), np.column_stack([100 * (np.arange(7) + 0.5) / 7, np.sort(Y)]))


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        (
            "en",
            "A1=SUMMARY OUTPUT|A3=Regression Statistics|A4=Multiple R|A5=R Square|A6=Adjusted R Square|"
            "A7=Standard Error|A8=Observations|A10=ANOVA|B11=df|C11=SS|D11=MS|E11=F|F11=Significance F|"
            "A12=Regression|A13=Residual|A14=Total|B16=Coefficients|C16=Standard Error|D16=t Stat|E16=P-value|"
            "F16=Lower 95%|G16=Upper 95%|H16=Lower 95.0%|I16=Upper 95.0%|A17=Intercept|A18=X Variable 1|"
            "A22=RESIDUAL OUTPUT|F22=PROBABILITY OUTPUT|A24=Observation|B24=Predicted Y|C24=Residuals|"
            "D24=Standard Residuals|F24=Percentile|G24=Y",
        ),
        (
            "ja",
            "A1=概要|A3=回帰統計|A4=重相関 R|A5=重決定 R2|A6=補正 R2|A7=標準誤差|A8=観測数|A10=分散分析表|"
            "B11=自由度|C11=変動|D11=分散|E11=観測された分散比|F11=有意 F|A12=回帰|A13=残差|A14=合計|"
            "B16=係数|C16=標準誤差|D16=t |E16=P-値|F16=下限 95%|G16=上限 95%|H16=下限 95.0%|I16=上限 95.0%|"
            "A17=切片|A18=X 値 1|A22=残差出力|F22=確率|A24=観測値|B24=予測値: Y|C24=残差|D24=標準残差|"
            "F24=百分位数|G24=Y",
        ),
    ],
)
def test_the_labels_are_the_toolpaks_and_no_others(lang, expected):
    sheet = book(kaiki.fit(X[:, 0], Y), lang).worksheets[0]
    words = [f"{cell.coordinate}={cell.value}" for row in sheet.iter_rows() for cell in row if cell.data_type == "s"]
    assert words == expected.split("|")


def test_a_zero_constant_and_a_redundant_column():
    sheet = book(kaiki.fit(np.column_stack([X[:, 0], 2 * X[:, 0]]), Y, intercept=False)).worksheets[0]
    assert flat(sheet, "A17:I17") == ["Intercept", 0, *["#N/A"] * 7]
    assert flat(sheet, "B19:E19") == [0, 0, "#NUM!", "#NUM!"]
    assert "Redundant" in sheet["D3"].value


def recalculated(sheet, place):
    """The value of a cell, by the few spreadsheet functions that the table of deviations uses."""
    content = sheet[place].value
    if not isinstance(content, str):
        return content

    def reference(found):
        if ":" not in found[0]:
            return f"({float(recalculated(sheet, found[0]))!r})"
        return str([float(recalculated(sheet, cell.coordinate)) for (cell,) in sheet[found[0]]])

    arithmetic = re.sub(r"[A-I]\d+(:[A-I]\d+)?", reference, content[1:].replace("$", "")).replace("^", "**")
    return eval(arithmetic, {"SUM": sum, "COUNT": len, "SQRT": np.sqrt, "SUMPRODUCT": np.dot})


@pytest.mark.parametrize("options", [{}, {"weights": [1, 2, 0.5, 3]}, {"counts": [1, 2, 0, 3]}])
def test_the_deviations_are_formulas_that_give_their_stored_values(options):
    fit = kaiki.fit(X[:4, 0], Y[:4], **options)
    live, stored = (book(fit, values=values)["Deviations"] for values in (False, True))
    places = [cell.coordinate for row in live.iter_rows() for cell in row if cell.data_type == "f"]
    assert len(places) >= 33
    assert_allclose([recalculated(live, place) for place in places], [stored[p].value for p in places], atol=1e-12)
    assert [stored[place].value for place in places[-4:]] == pytest.approx(
        [fit.slope, fit.intercept, fit.r, fit.r_squared]
    )


def test_the_data_sheet_keeps_row_numbers_categories_and_a_native_chart():
    data = {"a": [1, 2, None, 4, 5, 6], "g": list("pqpqpq"), "y": [1, 4, 2, 7, 6, 11]}
    fit = kaiki.fit_formula("y ~ a + g", data)
    sheet = book(fit)["Data"]
    assert flat(sheet, "A1:F1") == ["Row", "a", "g", "y", "Predicted y", "Residuals"]
    fitted = fit.predict({"a": 4, "g": "q"})
    assert flat(sheet, "A4:F4") == [4, 4, "q", 7, pytest.approx(fitted), pytest.approx(7 - fitted)]
    assert [(chart.tagname, len(chart.series)) for chart in sheet._charts] == [("scatterChart", 2)]


def test_a_trendline_has_its_line_on_the_toolpaks_sheet_and_its_curve_on_the_chart():
    fit = kaiki.fit_trendline(X[:, 0], Y, kind="exponential", forward=3)
    sheets = book(fit)
    assert sheets["Regression"]["B17"].value == pytest.approx(np.log(fit.coefficients[0]))
    assert "ln(y)" in sheets["Regression"]["D3"].value
    assert_allclose(flat(sheets["Data"], "D2:D8"), fit.predict())
    assert list(sheets["Curve"].values)[-1] == pytest.approx((10, fit.predict(10)))


def test_names_stay_text():
    fit = kaiki.fit("=1+1", "Data!A1", data={"=1+1": X[:, 0], "Data!A1": Y})
    found = [c for sheet in book(fit, values=False) for row in sheet.iter_rows() for c in row if "1+1" in str(c.value)]
    assert len(found) == 4 and {cell.data_type for cell in found} == {"s"}
    with zipfile.ZipFile(io.BytesIO(workbook_bytes([], "en", fit.write_sheets))) as parts:
        chart = parts.read("xl/charts/chart1.xml").decode()
    assert re.findall("<a:t>(.*?)</a:t>", chart) == ["=1+1", "Data!\u2060A1"]
    references = re.findall("<c:f>(.*?)</c:f>", chart)
    assert all(re.fullmatch(r"(Data|Curve)![$A-Z\d:]+", reference) for reference in references)


def test_more_rows_than_a_sheet_holds_is_said():
    x = np.arange(1_048_553.0)
    sheets = book(kaiki.fit(x, x % 7))
    assert sheets.sheetnames == ["Regression", "Report"]
    assert sheets["Regression"]["B8"].value == len(x)
    assert "more than a sheet holds" in sheets["Regression"]["D3"].value


def test_more_rows_than_get_formulas_is_said(monkeypatch):
    monkeypatch.setattr(toolpak, "MOST_LIVE_ROWS", 6)
    sheets = book(kaiki.fit(X[:, 0], Y))
    assert "Deviations" not in sheets and "up to 6 rows" in sheets["Regression"]["D3"].value


def test_a_fit_from_sums_has_the_summary_alone():
    sheet = book(kaiki.fit_sums(n=5, mean_x=3, mean_y=4, sxx=10, sxy=20, syy=50))["Regression"]
    assert flat(sheet, "B17:B18") == [-2, 2]
    assert "Only the sums" in sheet["D3"].value


def test_the_command_writes_it_ahead_of_the_report(run):
    run("fit", "-", "--report", "fit.xlsx", "--lang", "ja", stdin="x,y\n1,2\n2,3\n3,7\n")
    sheets = openpyxl.load_workbook("fit.xlsx")
    assert (sheets.active.title, sheets.sheetnames[-1], sheets.active["B18"].value) == (
        "回帰分析",
        "レポート",
        2.5,
    )
