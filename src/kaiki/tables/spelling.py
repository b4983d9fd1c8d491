"""How people spell numbers and missing values. Every reader goes by these rules."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

# Only changes of width. NFKC would also turn 10² into 102.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    {"’": "'"}
    | dict.fromkeys("−‐‑‒–—―ーｰ", "-")
    | dict.fromkeys("\u3000\u00a0\u2007\u2009\u202f", " ")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff")
)

_ERROR_CELLS = """
    #N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #FIELD! #ERROR! #スピル!
    #NV #WERT! #ZAHL! #BEZUG! #VALEUR! #NOM? #NOMBRE! #N/D #N/B #¡DIV/0! #¡VALOR! #¡REF! #¡NUM! #VALORE!
    Err:502 Err:503 Err:504 Err:508 Err:522 Err:523
"""
_BLANK_WORDS = """
    n.a. n.a -nan none nil missing ? . .. ... … ・・・ - -- --- * ** *** /// ×
    欠測 欠損 欠損値 不明 なし 未測定
"""
ABSENT = {"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "\\N", *_ERROR_CELLS.split()}
"""Missing in any column. The other spellings of a blank could be the names of categories."""
_MISSING = {word.lower() for word in ABSENT} | {"no data", *_BLANK_WORDS.split()}
_WORDS = {"true": "1", "false": "0", "∞": "inf", "-∞": "-inf"} | {
    sign + word: sign + "inf" for sign in ("", "+", "-") for word in ("inf", "infinity")
}
_SIMPLE = re.compile(r" ?-?[0-9]+(?:[.,][0-9]+)?")
_BARE = {mark: re.compile(rf"-?[0-9]{{1,99}}(?:[{mark}][0-9]{{1,99}})?") for mark in ".,"}  # the usual, found quickly
_EITHER_WAY = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
MINUS_SIGNS = "-−▲△"
CURRENCY_SIGNS = "$¥￥\\€£₩₹円"  # CP932 stores ¥ as a backslash
_CURRENCY = rf"(?:[{re.escape(CURRENCY_SIGNS)}]|US\$|R\$|USD|EUR|JPY|GBP|CHF)"
ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
ERAS |= dict(zip("MTSHR", ERAS.values())) | {name[0]: year for name, year in ERAS.items()}
OTHER_MARK = {".": ",", ",": "."}
_ENOUGH_VOTES = 10
_PLACES = {"%": 2, "‰": 3}


def plain(text: str) -> str:
    """The text with ordinary digits, signs and spaces, and none around it."""
    return (text if text.isascii() else text.translate(_PLAIN)).strip()


def is_missing(text: str) -> bool:
    return plain(text).lower() in _MISSING


def grouped_digits(mark: str) -> str:
    """The pattern of a whole number with thousands separators, in threes or in the Indian way."""
    other = re.escape(OTHER_MARK[mark])
    return rf"[1-9][0-9]{{0,2}}(?:[{other} '][0-9]{{3}})+|[1-9][0-9]?(?:{other}[0-9]{{2}})+{other}[0-9]{{3}}"


@cache
def _number(mark: str) -> re.Pattern[str]:
    return re.compile(
        rf"'?(?P<before>[{MINUS_SIGNS}+(]?) ?(?:{_CURRENCY} *(?P<between>[{MINUS_SIGNS}+(]?))?"
        rf"(?P<whole>{grouped_digits(mark)}|[0-9]*)(?:[{mark}](?:--?|(?P<fraction>[0-9]*)))?"  # 5,- is 5
        r"(?:(?:[eEdD](?=[-+])|[eE]| ?[×x*] ?10\^)(?P<exponent>[-+]?[0-9]{1,4}))?"
        rf"(?P<inner>\)?) ?(?:(?P<scale>[%‰])|{_CURRENCY})?(?P<after>[-)]?)"
    )


def read_number(text: str, mark: str) -> str | None:
    """The number that the text spells with this decimal mark, as `float` would take it."""
    if _BARE[mark].fullmatch(text):
        return text.replace(",", ".")
    text = plain(text)
    match = _number(mark).fullmatch(text) if len(text) < 400 else None
    if not match or not (match["whole"] or match["fraction"]):
        return _WORDS.get(text.lower()) or _year(text)
    signs = "".join(filter(None, match.group("before", "between", "inner", "after")))
    if signs not in ("", "+", "()", *MINUS_SIGNS):
        return None
    if match["exponent"] and OTHER_MARK[mark] in match["whole"] and not match["fraction"]:
        return None  # nobody groups the digits before an exponent, so 9,306e-10 has a decimal comma
    number = ("" if signs in "+" else "-") + (re.sub("[^0-9]", "", match["whole"]) or "0")
    if match["fraction"]:
        number += "." + match["fraction"]
    exponent = int(match["exponent"] or 0) - _PLACES.get(match["scale"], 0)
    return f"{number}e{exponent}" if exponent else number


def _year(text: str) -> str | None:
    """2024年 and 令和6年度 count years, as 2024 does."""
    match = "年" in text and re.fullmatch(rf"(?:({'|'.join(ERAS)}) ?([0-9][0-9]?|元)|([0-9]{{4}})) ?年度?", text)
    return (match[3] or str(ERAS[match[1]] + int(match[2].replace("元", "1")))) if match else None


def is_number(text: str) -> bool:
    return bool(_SIMPLE.fullmatch(text)) or any(read_number(text, mark) for mark in ".,")


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark shown by most of the cells that can be read only one way, such as 1,5 or 1,200.5."""
    votes = 0
    for text in texts:
        if ("." in text or "," in text or not text.isascii()) and not _EITHER_WAY.fullmatch(text):
            votes += bool(read_number(text, ".")) - bool(read_number(text, ","))
        if abs(votes) > _ENOUGH_VOTES:
            break
    return "." if votes > 0 else "," if votes else None


def likely_mark(texts: Sequence[str], shown: str | None, separator: str | None, is_japanese: bool) -> str | None:
    """A column's decimal mark, given the one that its table shows. None leaves cells like 1,200 in doubt."""
    if shown == "." or (is_japanese and not shown and separator != ";"):
        return "."
    text = "\n".join(map(plain, texts))
    commas, points = _thousands(text, ","), _thousands(text, ".")
    are_grouped = _continue_hundreds(text, commas + points)
    if shown:
        is_lone_slip = len(commas) >= 4 and text.count(",") == len(commas) + 1
        return None if is_lone_slip and (are_grouped or separator == ",") else shown
    if separator in (",", None) or (are_grouped and not points):
        return "."
    if separator == ";":
        return "," if are_grouped and not commas else None
    return None if commas or are_grouped else "."


def _thousands(text: str, mark: str) -> list[int]:
    """What stands before the mark in each number that could be read both ways, as 1,200 can."""
    return list(map(int, re.findall(rf"(?<![\d.,])([1-9]\d?\d?)[{mark}]\d{{3}}(?![\d.,])", text)))


def _continue_hundreds(text: str, thousands: Sequence[int]) -> bool:
    """980 beside 1,200 was too short for a separator. 100 beside 100,125 more likely had no decimals."""
    hundreds = list(map(int, re.findall(r"(?m)^[^\d\n]*(\d{3})[^\d\n]*$", text)))
    if not (hundreds and thousands) or re.search(r"\d{4}", text):
        return False
    return max(hundreds) > 30 * min(thousands) and max(hundreds) > 2 * sorted(thousands)[len(thousands) // 2]
