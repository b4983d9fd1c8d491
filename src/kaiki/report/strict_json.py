"""Values that any JSON parser accepts."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np


def strict(value: Any) -> Any:
    """Plain Python values throughout: records become dicts, arrays lists, and NaN and infinities None."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float | Fraction):
        return float(value) if -math.inf < value < math.inf else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): strict(item) for key, item in value.items()}
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "_asdict"):
        return strict(value._asdict())
    return [strict(item) for item in value]
