import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaiki import UsageError
from kaiki.formula.syntax import DEEPEST, LONGEST, Node, parse, write


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("y~a+b-1", "y ~ a + b - 1"),
        ("log(y) ~ poly(x,3) + I(a / b) + .", "log(y) ~ poly(x, 3) + I(a/b) + ."),
        ("(a+b)**2 + ((c))", "(a + b)^2 + c"),
        ("a^b^c - (a^b)^c", "a^b^c - (a^b)^c"),
        ("a/(b*c) + (a/b)*c", "a/(b*c) + a/b*c"),
        ("a^-b*c", "a^(-b)*c"),
        ("a - (b - c) + -d", "a - (b - c) - d"),
        ("a:b*c", "a:b*c"),
        ("売上　～　気温１＋２．５×ｘ²", "売上 ~ 気温１ + 2.5*ｘ^2"),
        ("Solar.R + µ + `a b` + `c` + `or` + `a``b`", "Solar.R + µ + `a b` + c + `or` + `a``b`"),
        ("!(a>=1)&g<>'x'|1<b≦2", 'not a >= 1 and g != "x" or 1 < b and b <= 2'),
        ("y=1e-3*x", "y = 1e-3*x"),
    ],
)
def test_canonical_text(typed, canonical):
    assert write(parse(typed)) == canonical
    assert parse(canonical) == parse(typed)
    assert hash(parse(canonical)) == hash(parse(typed))


def test_a_known_japanese_column_needs_no_backticks():
    tree = parse("食費（円） ~ 収入 [円] + 2020年", ["食費（円）", "収入 [円]", "収入", "2020年"])
    assert write(tree) == "`食費（円）` ~ `収入 [円]` + `2020年`"


def test_a_tree_near_the_deepest_can_be_read_as_it_is_written():
    tree = parse("-" * (DEEPEST - 1) + "a")
    assert parse(str(tree)) == tree


@pytest.mark.parametrize(
    ("text", "code", "marked"),
    [
        ("y ~ a + * b", "missing_operand", "a + ▶* b"),
        ("", "missing_operand", "▶"),
        ("2x", "missing_operator", "2▶x"),
        ("exp(a*(x", "open_bracket", "a*▶(x"),
        ("a)", "unexpected", "a▶)"),
        ("g == 'a", "open_quote", "▶'a"),
        ("a[0]", "bad_character", "a▶[0]"),
        ("(" * 5000, "too_deep", "(▶("),
        ("a*" * (DEEPEST + 1) + "a", "too_deep", "▶a*a"),
        ("a" * (LONGEST + 1), "too_long", "100,001"),
    ],
    ids=lambda value: value[:12],
)
def test_errors_point_at_their_place(text, code, marked):
    with pytest.raises(UsageError) as caught:
        parse(text)
    assert caught.value.message.code == code
    assert marked in str(caught.value)


def test_a_long_sum_is_flat():
    text = " + ".join(f"x{k}" for k in range(5000))
    assert len(parse(text).args) == 5000
    assert write(parse(text)) == text


def grow(trees):
    pairs = st.tuples(trees, trees)
    return st.one_of(
        st.builds(Node, st.sampled_from(["+", "*", "/", ":", "^", "<", "=", "and", "or", "~"]), pairs, st.just("")),
        st.builds(Node, st.sampled_from(["neg", "not"]), st.tuples(trees), st.just("")),
        st.builds(Node, st.just("call"), pairs, st.just("f")),
    )


@given(st.recursive(st.builds(Node, st.sampled_from(["name", "string"]), st.just(()), st.text('a気 `"1')), grow))
def test_any_tree_survives_being_written(tree):
    assert parse(write(tree)) == tree
