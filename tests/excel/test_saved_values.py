"""Values that Excel itself produced."""

import json

import numpy as np

from kaiki import excel


def outcome(case):
    try:
        return getattr(excel, case["function"].lower().replace(".", "_"))(*case["args"])
    except excel.ExcelError as error:
        return error.code


def agrees(case):
    got, expected = outcome(case), case["expected"]
    if isinstance(got, str) or isinstance(expected, str):
        return isinstance(got, str) and got == expected
    if isinstance(expected, list):
        expected = [[np.nan if isinstance(cell, str) else cell for cell in row] for row in expected]
        if case.get("top_left_only"):
            got = got[: len(expected), : len(expected[0])]
    tolerances = {"rtol": case.get("rtol", 1e-9), "atol": case.get("atol", 1e-11)}
    return np.shape(got) == np.shape(expected) and np.allclose(got, expected, equal_nan=True, **tolerances)


def test_every_value_that_excel_saved(reference):
    cases = json.loads((reference / "excel" / "cases.json").read_text("utf-8"))
    assert len(cases) == 229
    assert [(case["source"], outcome(case)) for case in cases if not agrees(case)] == []
