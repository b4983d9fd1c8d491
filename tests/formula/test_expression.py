import mpmath
import numpy as np
import pytest

from kaiki import UsageError
from kaiki.formula.expression import FUNCTIONS, arithmetic, derivative, evaluate, names
from kaiki.formula.syntax import DEEPEST, parse


def value(text, **values):
    return evaluate(arithmetic(parse(text), values), values)


def test_precedence_is_that_of_mathematics():
    assert value("-2^2 + 2^3^2 - 8/4/2 + 2^-1*4") == -4 + 512 - 1 + 2


def test_constants_give_way_to_columns():
    assert value("e^2*pi") == pytest.approx(np.e**2 * np.pi)
    assert value("e^2*pi", e=3.0, pi=2.0) == 18
    assert names(arithmetic(parse("a*e^x + e + LN(pi*I(b))"))) == ["a", "x", "e", "b"]


def test_undefined_values_are_silent():
    assert not np.isfinite(value("log(x) + 1/x", x=np.array([-1.0, 0.0]))).any()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_and_their_derivatives_agree_with_mpmath(name):
    exact = {"abs": abs, "min": min, "max": max, "log2": lambda u: mpmath.log(u, 2)}.get(name)
    exact = exact or getattr(mpmath, name)
    count = len(FUNCTIONS[name].slopes)
    tree = arithmetic(parse(f"{name}({', '.join(['a^a/(1 + a)', '-a^3'][:count])})"))

    def oracle(a):
        return exact(*[a**a / (1 + a), -(a**3)][:count])

    assert evaluate(tree, {"a": 0.7}) == pytest.approx(float(oracle(mpmath.mpf(0.7))), rel=1e-14)
    slope = evaluate(derivative(tree, "a"), {"a": 0.7})
    assert slope == pytest.approx(float(mpmath.diff(oracle, 0.7)), rel=1e-13)


@pytest.mark.parametrize(
    ("text", "words"),
    [("exq(x)", "Did you mean exp"), ("a(x + 1)", r"a\*\("), ("log(x, 2)", "1 argument"), ("a:b", "a▶:b")],
)
def test_what_is_not_arithmetic_is_refused(text, words):
    with pytest.raises(UsageError, match=words):
        arithmetic(parse(text))


def test_the_deepest_tree_can_be_differentiated():
    tree = arithmetic(parse("sin(" * DEEPEST + "a" + ")" * DEEPEST))
    assert evaluate(derivative(tree, "a"), {"a": 0.0}) == 1
