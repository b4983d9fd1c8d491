"""Curves that have names. Each is only an equation in x, and some values that follow from its parameters."""

from typing import NamedTuple
from unicodedata import normalize


class BuiltIn(NamedTuple):
    title: str
    """A message key."""
    equation: str
    derived: dict[str, str]
    aliases: tuple[str, ...] = ()


BUILT_INS = {
    "exponential-decay": BuiltIn(
        "curves.exponential_decay",
        "amplitude*exp(-rate*x) + offset",
        {"half_life": "log(2)/rate", "time_constant": "1/rate"},
        ("decay", "exp-decay"),
    ),
    "exponential-growth": BuiltIn(
        "curves.exponential_growth",
        "initial*exp(rate*x)",
        {"doubling_time": "log(2)/rate"},
        ("growth", "exp-growth", "exponential"),
    ),
    "power": BuiltIn("curves.power", "scale*x^exponent", {}, ("power-law",)),
    "gaussian": BuiltIn(
        "curves.gaussian",
        "height*exp(-(x - center)^2/(2*sigma^2)) + baseline",
        {"FWHM": "2*sqrt(2*log(2))*abs(sigma)", "area": "height*abs(sigma)*sqrt(2*pi)"},
        ("gauss",),
    ),
    "lorentzian": BuiltIn(
        "curves.lorentzian",
        "height/(1 + ((x - center)/gamma)^2) + baseline",
        {"FWHM": "2*abs(gamma)", "area": "pi*height*abs(gamma)"},
        ("lorentz",),
    ),
    "logistic": BuiltIn(
        "curves.logistic",
        "capacity/(1 + exp(-rate*(x - midpoint)))",
        {"steepest_slope": "capacity*rate/4"},
        ("sigmoid",),
    ),
    "four-parameter-logistic": BuiltIn(
        "curves.four_parameter_logistic",
        "bottom + (top - bottom)/(1 + (EC50/x)^slope)",
        {"EC10": "EC50/9^(1/slope)", "EC90": "EC50*9^(1/slope)", "span": "top - bottom"},
        ("4pl", "logistic4"),
    ),
    "michaelis-menten": BuiltIn("curves.michaelis_menten", "Vmax*x/(Km + x)", {"efficiency": "Vmax/Km"}),
    "hill": BuiltIn("curves.hill", "Vmax/(1 + (EC50/x)^n)", {"EC10": "EC50/9^(1/n)", "EC90": "EC50*9^(1/n)"}),
    "gompertz": BuiltIn(
        "curves.gompertz",
        "capacity*exp(-exp(-rate*(x - inflection)))",
        {"steepest_slope": "capacity*rate/exp(1)", "lag": "inflection - 1/rate"},
    ),
    "arrhenius": BuiltIn("curves.arrhenius", "A*exp(-Ea/(8.31446261815324*x))", {"Ea_eV": "Ea/96485.33212331"}),
    "sine": BuiltIn(
        "curves.sine",
        "amplitude*sin(2*pi*frequency*x + phase) + offset",
        {"period": "1/frequency"},
        ("sinusoid",),
    ),
    "damped-sine": BuiltIn(
        "curves.damped_sine",
        "amplitude*exp(-rate*x)*sin(2*pi*frequency*x + phase) + offset",
        {"period": "1/frequency", "half_life": "log(2)/rate", "Q": "pi*frequency/rate"},
    ),
}


def _letters(name: str) -> str:
    return "".join(filter(lambda letter: letter not in " -_–", normalize("NFKC", name).lower()))


_NAMES = {_letters(spelling): name for name, curve in BUILT_INS.items() for spelling in (name, *curve.aliases)}


def built_in_name(text: str) -> str | None:
    """The name that the text spells, whatever its case, spaces and hyphens."""
    return _NAMES.get(_letters(text))
