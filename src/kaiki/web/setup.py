"""What the page needs once: its words in each language, the examples, and the limit on size."""

from importlib import import_module
from importlib.resources import files
from typing import Any

from kaiki.messages import LANGUAGES, Message
from kaiki.models.curves.catalogue import BUILT_INS
from kaiki.models.geometry.shapes import NAMES, noun

LARGEST_MB = 200

# The model that each example opens with. Its file has no header, since the names depend on the language.
EXAMPLES: dict[str, dict[str, Any]] = {
    "study": {"kind": "line"},
    "calibration": {"kind": "line"},
    "ball": {"kind": "polynomial", "degree": 2},
    "rent": {"kind": "several"},
    "bacteria": {"kind": "trend"},
    "cooling": {"kind": "equation", "equation": "a*exp(-b*x) + c"},
    "hole": {"kind": "shape", "shape": "circle"},
    "slope": {"kind": "shape", "shape": "plane"},
    "marks": {"kind": "describe"},
}


def setup() -> dict[str, Any]:
    examples = {
        name: {"model": model, "text": {lang: example_text(name, lang) for lang in LANGUAGES}}
        for name, model in EXAMPLES.items()
    }
    return {
        "words": {lang: _words(lang) for lang in LANGUAGES},
        "examples": examples,
        "shapes": NAMES,
        "curves": list(BUILT_INS),
        "largest_mb": LARGEST_MB,
    }


def example_text(name: str, lang: str) -> str:
    rows = files("kaiki.examples").joinpath(f"{name}.csv").read_text("utf-8")
    return f"{Message(f'web.columns_{name}').text(lang)}\n{rows}"


def _words(lang: str) -> dict[str, str]:
    """The page's own templates, and the library's names for shapes and curves."""
    names = {f"shape_{name}": noun(name) for name in NAMES}
    names |= {f"curve_{name}": Message(curve.title) for name, curve in BUILT_INS.items()}
    own = import_module(f"kaiki.messages.{lang}.web").MESSAGES
    return own | {key: name.text(lang) for key, name in names.items()}
