import csv
import io
import pickle
import shutil
import subprocess
import zipfile
from datetime import date

import polars as pl
import pytest
import xlsxwriter

from kaiki import DataError
from kaiki.tables import progress, read_table, source

CLEAN = {"day": [0, 1, 3], "share": [0.5, 0.073, None], "g": ["a", "a", "b"]}


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Read me").write("A1", "Made-up figures")
        sheet = book.add_worksheet("データ")
        sheet.write("B2", "Title")
        sheet.write_row("B4", ["day", "share", "g"])
        for row, day in enumerate([1, 2, 4], 4):
            sheet.write_datetime(row, 1, date(2024, 1, day), book.add_format({"num_format": "yyyy/m/d"}))
        sheet.write("C5", 0.5)
        sheet.write_string("C6", "7.3%")
        sheet.write_formula("C7", "=1/0", None, "#DIV/0!")
        sheet.merge_range("D5:D6", "a")
        sheet.write("D7", "b")
    return tmp_path / "book.xlsx"


def test_the_first_sheet_with_a_table_is_read(read, workbook):
    table = read_table(workbook)
    assert read(table) == read(workbook, sheet=2) == read(workbook.read_bytes(), sheet="ﾃﾞｰﾀ") == CLEAN
    assert table.notices()[0].code == "sheet_chosen"
    with pytest.raises(DataError, match="Read me, データ"):
        read_table(workbook, sheet="other")


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice to write the files")
@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbooks(read, workbook, suffix):
    profile = f"-env:UserInstallation={(workbook.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, workbook.name]
    subprocess.run(command, cwd=workbook.parent, check=True, capture_output=True)
    assert read(workbook.with_suffix(f".{suffix}"), ["day", "share"]) == {k: CLEAN[k] for k in ("day", "share")}


def test_a_workbook_past_the_limits_is_refused(tmp_path, workbook, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(DataError, match="past the limits"):
        read_table(tmp_path / "far.xlsx")
    unpacked = sum(member.file_size for member in zipfile.ZipFile(workbook).infolist())
    monkeypatch.setattr("kaiki.tables.workbook.LARGEST_UNPACKED", unpacked - 1)
    with pytest.raises(DataError, match="past the limits"):
        read_table(workbook)


def test_a_locked_workbook_says_so():
    with pytest.raises(DataError, match="password"):
        read_table(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le"))


def test_parquet(read, tmp_path):
    columns = {"^a$": [1, None], "*": [0.5, 1.5], "g": ["u", "v"]}
    pl.DataFrame(columns).write_parquet(path := tmp_path / "a[1].parquet")
    assert read(path) == read(path.read_bytes()) == columns
    assert [read(pickle.loads(pickle.dumps(part))) for part in read_table(path).parts()] == [columns]


def test_a_stream_can_be_replayed(read, monkeypatch):
    monkeypatch.setattr(source, "_LARGEST_STREAM_IN_MEMORY", 4)
    for stream in (io.BytesIO(b"x,y\n1,2\n"), io.StringIO("x,y\n1,2\n")):
        table = read_table(stream)
        assert read(table) == read(table) == {"x": [1], "y": [2]}


@pytest.fixture
def parts(tmp_path):
    (tmp_path / "p2.csv").write_text("t,v\n01/02/2024,1.5\n")
    (tmp_path / "p10.csv").write_text("Title\nv;t\n2,5;31/01/2024\n")
    return tmp_path / "p*.csv"


def test_the_files_of_a_glob_share_their_time_axis(read, parts):
    table, shares = read_table(parts), []
    with progress.listening(shares.append):
        assert read(table) == {"t": [1, 0], "v": [1.5, 2.5]}
    assert len(table.paths) == 2 and shares[-3:] == [0, 0.5, 1]
    assert [notice.code for notice in table.notices()] == ["not_data", "time_axis"]
    sent = pickle.loads(pickle.dumps(table.parts()))
    assert [read(part)["t"] for part in sent] == [[1], [0]]


@pytest.mark.parametrize(
    "content", ["t,w\n02/02/2024,1\n", "t,v\n02/02/2024,1\n03/02/2024", "t,v\n02/02/2024,1\n03/02/2024,x\n"]
)
def test_a_fault_in_a_glob_names_its_file(read, parts, content):
    (parts.parent / "p30.csv").write_text(content)
    with pytest.raises(DataError, match=r"p30\.csv"):
        read(parts)


def test_a_closed_standard_input_is_empty(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(DataError, match="empty"):
        read_table("-")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(DataError, match="no file"):
        read_table(tmp_path / "none.csv")
    with pytest.raises(DataError, match="is a folder"):
        read_table(tmp_path)


def test_labels_of_a_file(size):
    content = "g,id,v\n" + "a ,007,1\nNA,8,1\nnone,8.0,1\n" * 40
    for name, expected in {"g": ["a", None, "none"], "id": ["007", 8, 8], "v": [1, 1, 1]}.items():
        labels = [batch.labels[name] for batch in read_table(content.encode()).batches([], [name])]
        assert [levels[code] if code >= 0 else None for codes, levels in labels for code in codes] == expected * 40


@pytest.mark.parametrize(
    ("file", "encoding", "separator", "first_row", "position", "name"),
    [
        ("wild/japanese/jma_tokyo_daily.csv", "cp932", ",", 6, 30, "平均気温(℃)"),
        ("wild/japanese/SSDSE-E-2023.csv", "cp932", ",", 4, 2, "総人口"),
        ("wild/japanese/icecream.csv", "cp932", ",", 2, 2, "アイスクリーム"),
        ("wild/japanese/tokyo-weather-2003-2012.csv", "cp932", ",", 1, 2, "日最高気温の平均"),
        ("wild/japanese/colorTVpenetration.csv", "cp932", ",", 1, 1, "カラーテレビ普及率"),
        ("wild/european/Excel_output.csv", "ascii", ";", 1, 1, "y"),
        ("wild/european/PicoScopeData.txt", "ascii", "\t", 3, 1, "Kanal A"),
        ("wild/pointcloud/gomb.csv", "ascii", ",", 0, 1, "2"),
        ("wild/pointcloud/circletest.txt", "ascii", " ", 0, 1, "2"),
        ("real/penguins.csv", "ascii", ",", 1, 5, "body_mass_g"),
        ("real/airquality.csv", "ascii", ",", 1, 1, "Ozone"),
        ("real/co2_mauna_loa_weekly.csv", "ascii", ",", 1, 1, "co2"),
    ],
)
def test_files_as_their_publishers_saved_them(read, reference, file, encoding, separator, first_row, position, name):
    rows = list(csv.reader((reference / file).read_text(encoding).splitlines(), delimiter=separator))
    cells = [row[position].replace(",", ".") for row in rows[first_row:] if row]
    table = read_table(reference / file)
    assert read(table)[table.find(name)] == [None if cell in ("", "NA") else float(cell) for cell in cells]


def test_six_names_over_seven_columns(reference):
    path = reference / "wild/other/co2-mm-mlo.csv"
    with pytest.raises(DataError, match=r"6 names over 7 columns.*--names"):
        read_table(path)
    assert read_table(path, names="a,b,c,d,e,f,g").row_count == len(path.read_text().splitlines()) - 1


def test_every_nist_file_reads_as_it_is(read, reference):
    for path in reference.glob("nist/*/*.dat"):
        rows = [tuple(map(float, line.split())) for line in path.read_text().splitlines()[60:] if line.strip()]
        assert list(zip(*read(path).values())) == rows, path
