"""A loose type for the modules whose values may also be trees, tuples, floating-point arrays or None."""

from typing import Any

Value = Any
