import json

CONTENT = '家計の記録\n月,収入,食費\n1月,"1,200",310\n2月,980,<5\n3月,,330\n合計,"2,180",640\n'.encode("cp932")


def test_preview_says_how_the_file_was_read(run):
    found = json.loads(run("preview", "-", "--json", stdin=CONTENT).stdout)
    assert (found["encoding"], found["separator"], found["rows"]) == ("cp932", ",", 3)
    assert [line["role"] for line in found["lines"]] == ["title", "header", None, None, None, "total"]
    assert [(column["kind"], column["missing"]) for column in found["columns"]] == [
        ("text", 0),
        ("number", 1),
        ("number", None),
    ]
    assert found["columns"][1]["values"] == [1200, 980, None]
    assert found["notices"][0]["code"] == "odd_number"


def test_preview_speaks_both_languages(run):
    assert "a total or summary" in run("preview", "-", stdin=CONTENT).stdout
    assert "文字コード" in run("preview", "-", "--lang", "ja", stdin=CONTENT).stdout


def test_the_readers_options_reach_a_fit(run):
    found = run(
        "fit",
        "-",
        "--missing",
        "-9.99",
        "--skip-invalid",
        "--json",
        stdin="x,y\n1,2\n2,-9.99\n3,6\n4,<1\n5,10\n",
    )
    assert json.loads(found.stdout)["rows_skipped"] == 2
