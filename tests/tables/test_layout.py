"""Each layout gives what the clean file gives, whether the file is small or large."""

import gzip

import pytest

from kaiki import DataError, UsageError
from kaiki.formula.selection import select
from kaiki.tables import read_table

X = list(range(1, 121))
Y = [(x * x % 97) + 0.25 for x in X]
CLEAN = {"x": X, "y": Y}


def body(form="{x},{y}", start=0, stop=None):
    rows = [form.format(x=x, y=y, comma=str(y).replace(".", ",")) + "\n" for x, y in zip(X, Y)]
    return "".join(rows[start:stop])


def with_middle(line, header="x,y\n", form="{x},{y}"):
    return header + body(form, stop=60) + line + body(form, start=60)


LAYOUTS = {
    "clean": "x,y\n" + body(),
    "no final line end": "x,y\n" + body().strip(),
    "crlf": ("x,y\n" + body()).replace("\n", "\r\n"),
    "cr": ("x,y\n" + body()).replace("\n", "\r"),
    "cr cr lf": ("x,y\n" + body()).replace("\n", "\r\r\n"),
    "dos end mark": "x,y\n" + body() + "\x1a",
    "padded by a logger": "x,y\n" + body() + "\0" * 50,
    "tabs": "x\ty\n" + body("{x}\t{y}"),
    "tabs and decimal commas": "x\ty\n" + body("{x}\t{comma}"),
    "semicolons": "x; y\n" + body("{x};{comma}"),
    "quoted decimal commas": "x,y\n" + body('{x},"{comma}"'),
    "spaces": "   x     y\n" + body("{x:4} {y:7}  "),
    "spaces and decimal commas": "x y\n" + body("{x} {comma}"),
    "wide spaces": "x　y\n" + body("{x}　{y}"),
    "wide commas": "x，y\n" + body("{x}，{y}"),
    "spaces after commas": "x , y \n" + body("{x} , {y} "),
    "markdown": "| x | y |\n|---|---:|\n" + body("| {x} | {y} |"),
    "sep line": "sep=;\nx;y\n" + body("{x};{y}"),
    "all quoted": '"x","y"\n' + body('"{x}","{y}"'),
    "title": "Spring experiment\n\nx,y\n" + body(),
    "title with a comma": "Experiment 3, spring\nx,y\n" + body(),
    "padded title": "Results,\n2024-01-05,\n,\nx,y\n" + body(),
    "metadata": "Instrument,LS-200\nRate,1000\nDate,2024-01-05\n\nx,y\n" + body(),
    "comments": "# made by a logger\n# a, b, c\nx,y\n# units: none\n" + body(),
    "commented header": "# x y\n" + body("{x} {y}"),
    "units": "x,y\n(s),(V)\n\n" + body(),
    "bare units": "x,y\ns,m/s\n" + body(),
    "two header rows": "Input,Output\nx,y\n" + body(),
    "empty columns": ",,,,\n,x,,y,\n" + body(",{x},,{y},"),
    "trailing separators": "x,y\n" + body("{x},{y},"),
    "blank rows": with_middle("\n,\n \n") + ",\n\n",
    "every other row blank": "x,y\n\n" + body("{x},{y}\n"),
    "comment among the rows": with_middle("# 5,6\n"),
    "repeated header": with_middle("x,y\n"),
    "joined files": with_middle("\ufeffx,y\n \ufeff\n"),
    "footnotes": "x,y\n" + body() + "\nSource: Ministry, 2020\n※速報値\n",
    "footnote with no gap": "x,y\n" + body() + "Measured on 5 May\n",
    "results under the table": "x,y\n" + body() + ",\nslope,2.5\nintercept,1\n",
    "total": "x,y\n" + body() + f"Total,{sum(Y)}\n",
    "rounded mean": "x,y\n" + body() + f"合 計,{sum(Y)}\n平均,{sum(Y) / len(Y):.1f}\n標準偏差,28\n",
    "dashes for units": "x,y\n-,-\n" + body(),
    "caption under the header": "x,y\n(in metres)\n" + body(),
    "statistics": "x,y\n" + body() + f"Ave.,{sum(Y) / len(Y):.2f}\nS.E.,2.6\nCV,58%\n相関係数,0.1\n",
    "numbered footnotes": "x,y\n" + body() + "\n1) provisional\n2) est.\n",
    "spaces before quotes": "x,y\n" + body('{x}, "{y}"'),
    "total first": f"x,y\n合計,{sum(Y)}\n" + body(),
}


@pytest.mark.parametrize("above", ["# by hand", "Spring experiment"])
def test_whole_numbers_under_two_names_are_two_columns(read, size, above):
    assert read(f"{above}\nx,y\n" + body("{x},{x}")) == {"x": X, "y": X}


def test_spaces_set_apart_numbers_that_hold_commas(read, size):
    table = read("name x y\n" + body("s{x} {x} {x},200,300"))
    assert (table["x"], table["y"]) == (X, [x * 10**6 + 200_300 for x in X])


@pytest.mark.parametrize("form", ["Tokyo {x},200", "s{x} 7 {x},200", "s{x} {x},200 3.5"])
def test_labelled_lines_that_split_either_way_need_a_separator(read, size, form):
    with pytest.raises(DataError, match="--separator space"):
        read(body(form))
    assert [x * 1000 + 200 for x in X] in read(body(form), separator="space", decimal=".").values()


def test_labels_with_spaces_need_no_header_where_the_commas_are_clear(read, size):
    assert read(body("Day {x},{x},{y}"))["column3"] == Y
    assert read(body("Day {x},{x}"), separator="comma")["column2"] == X


def test_a_comma_before_an_exponent_is_a_decimal_mark(read, size):
    assert read("番号\t濃度\n" + body("{x}\t{x},125e-8"))["濃度"] == [float(f"{x}.125e-8") for x in X]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_the_clean_table(read, size, layout):
    assert read(LAYOUTS[layout]) == CLEAN


def test_a_large_file_is_not_held_whole(size):
    assert read_table(LAYOUTS["clean"].encode()).sheet.whole == (size == "small")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings(read, size, encoding, pack):
    content = "地域,身長,体重\n" + body("表示①,{x},{y}")
    assert read(pack(content.encode(encoding))) == {"地域": ["表示①"] * 120, "身長": X, "体重": Y}


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp932", "男 女"), ("cp932", "あり なし"), ("cp1252", "Größe Länge"), ("cp1252", "année durée")],
)
@pytest.mark.parametrize("plain_rows", [0, 100])
def test_a_few_words_show_the_encoding_wherever_they_are(read, size, encoding, words, plain_rows):
    labels = ["a"] * plain_rows + words.split() * 100
    assert read(("x,g\n" + "".join(f"1.25,{label}\n" for label in labels)).encode(encoding))["g"] == labels


def test_a_late_stray_byte_names_the_option(read):
    content = "x,y,備考\n".encode() + b"1,2,a\n" * 200_000 + "1,2,備考\n".encode("cp932")
    with pytest.raises(DataError, match="--encoding"):
        read(content)


def test_quoted_line_breaks_and_stray_quotes(read, size):
    assert read('x,"two\nlines",y\n' + body('{x},"a,\n""b""",{y}')) == CLEAN | {"two lines": ['a,\n"b"'] * 120}
    assert read("x,pipe,y\n" + body('{x},5" long,{y}')) == CLEAN | {"pipe": ['5" long'] * 120}


def test_no_header(read, size):
    assert read(body()) == {"column1": X, "column2": Y}
    assert read("120\n" + body("{x} {y}")) == {"column1": X, "column2": Y}
    assert read(body(), names="x,y") == CLEAN


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("a,a,a", ["a", "a_2", "a_3"]),
        (",b,c", ["column1", "b", "c"]),
        ("id,Height,\n,men,women", ["id", "Height men", "Height women"]),
        (",A,B\nt,v,v", ["t", "A v", "B v"]),
        ("code,A1,A2\n,2020,2021\nplace,men,women", ["place", "men", "women"]),
        ("place,2019,2020", ["place", "2019", "2020"]),
        ("place,100m,200m", ["place", "100m", "200m"]),
        (",0,1", ["column1", "0", "1"]),
        (",10,20", ["column1", "10", "20"]),
        ("Title\nid,x,error", ["id", "x", "error"]),
        ("Title\nplace,<15,>65", ["place", "<15", ">65"]),
        ("id,true,measured", ["id", "true", "measured"]),
        ("id,T,RH\nTS,Deg C,%\n,Avg,Smp", ["id", "T", "RH"]),
    ],
)
def test_names(read, header, names):
    columns = read(header + "\n" + body("p{x},{x},{y}"))
    assert list(columns) == names and columns[names[2]] == Y


def test_a_column_answers_to_any_of_its_header_cells():
    table = read_table("A1,A2\n時間 （ｓ）,Kanal A\n(ms),(V)\n1,2\n3,4\n".encode())
    assert [table.find(name) for name in ("A2", "kanal a (V)", "ＫａｎａｌＡ", "2", 2)] == ["Kanal A"] * 5
    assert table.find("時間") == "時間 （ｓ）"
    with pytest.raises(DataError, match="Did you mean “Kanal A”"):
        table.find("Kanl A")


def test_names_set_apart_by_spaces_keep_their_units(read):
    assert read("place  heart rate\nNew York  2\nOhio  4\nIowa  5\n")["heart rate"] == [2, 4, 5]
    assert read("time (s)  height [m]\n1 2\n3 4\n") == {"time (s)": [1, 3], "height [m]": [2, 4]}


@pytest.mark.parametrize("first", ["A,1,", "A,NA,NA", "A,,", "A,-,-"])
def test_a_first_row_with_gaps_is_data(read, first):
    assert read(f"g,x,y\n{first}\n" + body("B,{x},{y}"))["y"] == [None, *Y]


@pytest.mark.parametrize("row", ["1,<0.5", "1,ND", "12o,5", "ND,ND", "n,5", "<1,<1"])
@pytest.mark.parametrize("place", [0, 1, 60, 120])
def test_an_odd_cell_is_never_lost_in_silence(read, size, row, place):
    content = "x,y\n" + body(stop=place) + row + "\n" + body(start=place)
    with pytest.raises(DataError, match=rf"row {place + 1} \(line {place + 2} "):
        read(content)
    table = read_table(content.encode(), skip_invalid=True)
    assert [pair for pair in zip(*read(table).values()) if None not in pair] == list(zip(X, Y))
    assert {notice.code for notice in table.notices()} == {"invalid_skipped"}


def test_an_odd_cell_in_a_row_that_is_left_out_does_no_harm(size):
    def rows(**choice):
        return sum(len(batch.rows) for batch in select(table, **choice).batches(["x", "y"]))

    table = read_table(with_middle("-1,<0.5\n-2,ND\n").encode())
    assert rows(exclude="61-62") == rows(where="x > 0") == rows(where="y > 0", exclude="61,62") == 120
    for choice in ({"exclude": 61}, {"where": "x < -1"}, {"where": "y > 0", "exclude": 61}):
        with pytest.raises(DataError, match="“ND” in row 62"):
            rows(**choice)


def test_an_odd_cell_in_an_unused_column_does_no_harm(read, size):
    assert read(with_middle("7,<0.5\n"), ["x"]) == {"x": [*X[:60], 7, *X[60:]]}


def test_left_out_rows_are_counted_and_shown(read, size):
    table = read_table(("Title\n" + with_middle("# aside\n") + f"Total,{sum(Y)}\nSource: us\n").encode())
    assert read(table) == read(table) == CLEAN
    assert [part.arguments["lines"] for part in table.notices()[0].arguments["parts"]] == [
        [1],
        [63],
        [124],
        [125],
    ]


def test_a_total_needs_both_its_label_and_its_figures(read, size):
    start = "g,x,y\n" + body("p{x},{x},{y}")
    total = f",{sum(X)},{sum(Y)}\n"
    assert read(start + "Total" + total)["x"] == X
    assert read(start + "Total" + total, keep_totals=True)["x"] == read(start + "Z" + total)["x"] == [*X, sum(X)]
    table = read_table((start + "Total,3,4\n").encode())
    assert read(table)["x"] == [*X, 3]
    assert [notice.code for notice in table.notices()] == ["unmatched_total"]


@pytest.mark.parametrize(
    "label", ["Total (3 sites)", "Japan total", "合計値", "00 全国", "男女計", "Total 2024", "Somme"]
)
def test_labels_of_totals(read, label):
    assert read(f"g,v\na,1\nb,2\nc,4\n{label},7\n")["v"] == [1, 2, 4]


@pytest.mark.parametrize("name", ["average", "All", "Note", "注文", "時計", "*c", "#3"])
def test_a_name_is_not_mistaken_for_a_total_or_a_note(read, name):
    assert read(f"g,v\na,1\nb,3\n{name},2\nd,2\n{name},9\n")["v"] == [1, 3, 2, 2, 9]


@pytest.mark.parametrize("size", ["large"], indirect=True)
def test_subtotals_in_a_large_file_are_refused(read, size):
    with pytest.raises(DataError, match="subtotal"):
        read("g,v\n" + "a,1\nb,2\nSubtotal,3\n" * 50)


@pytest.mark.parametrize("size", ["large"], indirect=True)
@pytest.mark.parametrize("label", ["Subtotal", "東京 小計"])
def test_a_subtotal_far_down_a_large_file_is_refused(read, size, label):
    def content(x, y):
        return with_middle(f"{label},{x},{y}\n", "g,x,y\n", "a,{x},{y}")

    table = read_table(content(sum(X[:60]), sum(Y[:60])).encode())
    for _ in range(2):
        with pytest.raises(DataError, match=r"Line 62 .* subtotal"):
            read(table, ["y"])
    assert len(read(content(1, 2))["y"]) == 121


def test_a_sum_without_a_label_is_data_and_is_pointed_out(read):
    table = read_table(("n,x,y\n" + body("{x},{x},{y}") + f",{sum(X)},{sum(Y)}\n").encode())
    assert read(table)["x"] == [*X, sum(X)]
    assert [notice.code for notice in table.notices()] == ["unlabelled_total"]


@pytest.mark.parametrize("names", [["#ff0000", "#00ff00", "#aa00bb"], ["Sink", "Source: A", "注3"]])
def test_names_that_look_like_comments_or_notes(read, names):
    assert read("g,x,y\n" + "".join(f"{name},1,2\n" for name in names))["g"] == names


def test_a_first_row_near_2000_is_not_a_header_of_years(read):
    assert read("2000,2005\n2300,2410\n2500,2620\n")["column1"] == [2000, 2300, 2500]
    assert read("2000,2005\n23,24\n25,26\n")["2000"] == [23, 25]


def test_points_in_brackets(read):
    assert read("(1,2)\n(2, -4.5)\n") == {"column1": [1, 2], "column2": [2, -4.5]}


def test_a_category_called_total_is_data(read, size):
    rates = "".join(f"men,{y}\nwomen,{y + 9}\nTotal,{y + 4 + x % 2 / 2}\n" for x, y in zip(X, Y))
    assert len(read("sex,rate\n" + rates)["rate"]) == 360
    assert read("g,v\na,1\nTotal Co.,5\nb,2\n合計,8\n")["v"] == [1, 5, 2]


def test_subtotals(read):
    assert read("g,v\na,1\nb,3\n時計,2\n")["v"] == [1, 3, 2]
    assert read("g,v\na,1\nb,2\n小計,3\nc,5\nd,7\n小計,12\n合計,15\n")["v"] == [1, 2, 5, 7]


@pytest.mark.parametrize(
    "content",
    [
        "x,1,2,3,4\ny,2,4,5,9\n",
        "x: 1, 2, 3, 4\ny: 2, 4, 5, 9\n",
        "Table 1\nx 1 2 3 4\ny 2 4 5 9\n",
        "生徒,A,B,C,D\nx,1,2,3,4\ny,2,4,5,9\n",
        "i,1,2,3,4,計\nx,1,2,3,4,10\ny,2,4,5,9,20\n",
        ",x,1,2,3,4\n,y,2,4,5,9\n",
        "x = [1, 2, 3, 4]\ny = [2, 4, 5, 9]\n",
    ],
)
def test_sideways(read, content):
    assert read(content, ["x", "y"]) == {"x": [1, 2, 3, 4], "y": [2, 4, 5, 9]}


def test_a_sideways_table_may_go_on_below(read):
    assert read("x 1 2 3 4 5\ny 6 7 8 9 0\nx 6 7 8 9\ny 1 2 3 4\n")["y"] == [6, 7, 8, 9, 0, 1, 2, 3, 4]


def test_the_name_of_a_row_points_to_the_option():
    with pytest.raises(DataError, match="--sideways"):
        read_table("名前,田中,佐藤,鈴木\n身長,160,170,175\n体重,50,62,70\n".encode()).find("身長")


def test_a_short_wide_table_stays_upright(read):
    assert read("id,a,b,c,d\np,1,2,3,4\nq,5,6,7,8\n")["d"] == [4, 8]
    assert read("x,1,2,3,4\ny,2,4,5,9\n", sideways=False)["column2"] == [1, 2]
    assert read("x,1,2\ny,3,4\n", sideways=True) == {"x": [1, 2], "y": [3, 4]}


def test_options_override_the_layout(read, size):
    content = "1,1\n10,20\n" + body() + "0,0\n"
    assert read(content, skip=1, header=1, footer=1) == {"10": X, "20": Y}
    assert read(content, skip=2, header=0, footer=1, names=["x", "y"]) == CLEAN
    assert read("10,20\n" + body(), header=1) == {"10": X, "20": Y}
    assert read("x:y\n" + body("{x}:{y}"), separator=":") == CLEAN


def test_one_column(read):
    assert read("Marks\n\nmark\n5\n7\n") == {"mark": [5, 7]}
    assert read("h\n1,5\n2\n") == {"h": [1.5, 2]}
    assert read("h\n1,5\n2,5\n", decimal=",") == {"h": [1.5, 2.5]}


def test_cells_left_off_the_end_are_blank(read, size):
    assert read(with_middle("7\n"))["y"][60] is None
    assert read("x,y,note\n1,0,new\n" + body(), ["y"]) == {"y": [0, *Y]}


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("a,b\n" + body("{x},{y},0"), "shifted_header"),
        ("a,b,c\n" + body(), "shifted_header"),
        (with_middle("7,1,200\n"), "long_row"),
        (with_middle("7\n7,1,200\n"), "long_row"),
        (with_middle("7,1,200,\n", "x,y,\n", "{x},{y},"), "long_row"),
        (with_middle("7\n", "x y\n", "{x} {y}"), "short_row"),
        ("x,y\n" + body() + "12", "short_last_row"),
        (with_middle('7,"8\n'), "open_quote"),
        ("h\n1,5\n2,5\n", "one_or_two_columns"),
        ("x,y\n", "no_rows"),
        ("", "empty"),
        (" \n\n", "empty"),
        (bytes(range(256)) * 4, "binary"),
        (gzip.compress(body().encode())[:-20], "damaged"),
        (b"PK\x03\x04 cut short", "bad_workbook"),
        (b"PAR1\x15\x00 cut short", "cannot_read"),
        ("1," * 30_000, "many_columns"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isidentifier() else "",
)
def test_faults_are_named(read, size, content, key):
    with pytest.raises(DataError) as raised:
        table = read_table(content.encode() if isinstance(content, str) else content)
        read(table, table.names[:1])
    assert raised.value.message.code == key


def test_an_endless_line_is_refused():
    with pytest.raises(DataError, match="longer than the limit"):
        read_table(gzip.compress(b"1" * 40_000_000, 1))


@pytest.mark.parametrize(
    "options", [{"sheet": 1}, {"encoding": "zip"}, {"separator": "ab"}, {"skip": -1}, {"sep": ","}]
)
def test_a_wrong_option_is_refused(options):
    with pytest.raises(UsageError):
        read_table(b"x,y\n1,2\n", **options)
