"""key.json as marking reads it. A key of format 1 must open in every later release."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from symbayes.errors import InputError

_LARGEST_KEY = 1_000_000_000
_Amount = Annotated[float, Field(ge=0)]


def _over_lists(formula: str) -> str:
    """A key writes `Sum(x[i], (i, 1, n))` for what a student types as `sum(x)`."""
    if "[i]" not in formula:
        return formula
    return re.sub(r", \(i, 1, \w+\)|\[i\]", "", formula).replace("Sum(", "sum(").replace("Product(", "prod(")


_Formula = Annotated[str, AfterValidator(_over_lists)]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Blank(_Entry):
    name: str
    value: float


class Choice(_Entry):
    letter: str
    text: str
    correct: bool
    mistake: str | None = None
    feedback: str = ""


class KnownMistake(_Entry):
    mistake: str
    feedback: str
    answer: _Formula | None = None
    values: tuple[float, ...] = ()


class FollowThrough(_Entry):
    earlier: str = Field(alias="from")
    formula: str


class Message(_Entry):
    ratios: dict[str, Fraction]
    length: int
    at_least: Fraction | None = None
    at_most: Fraction | None = None
    example: tuple[str, ...] = ()


class Part(_Entry):
    """`answer` and `conditions` are in the model language."""

    label: str
    kind: Literal["number", "numbers", "choice", "formula", "distribution", "message", "written"]
    points: _Amount
    query: str | None = None
    quantity: str | None = None
    answer: _Formula | None = None
    conditions: tuple[_Formula, ...] = ()
    blanks: tuple[Blank, ...] = ()
    decimals: Annotated[int, Field(ge=0, le=300)] | None = None
    tolerance: _Amount | None = None
    choices: tuple[Choice, ...] | None = None
    mistakes: tuple[KnownMistake, ...] = ()
    follow_through: tuple[FollowThrough, ...] = ()
    message: Message | None = None
    model_answer: str | None = None


class Problem(_Entry):
    exercise: str
    title: str = ""
    model: str | None = None
    parts: tuple[Part, ...]


class Version(_Entry):
    id: str
    student: str | None = None
    name: str | None = None
    problems: tuple[Problem, ...]

    @property
    def parts(self) -> list[tuple[Problem, Part]]:
        return [(problem, part) for problem in self.problems for part in problem.parts]


class Key(_Entry):
    format: Literal[1]
    title: str = ""
    versions: tuple[Version, ...]


def read_key(path: Path) -> Key:
    """`path` is key.json, or the folder that holds it."""
    path = path / "key.json" if path.is_dir() else path
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_KEY + 1)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", "Check the path.", str(path)) from None
    if len(content) > _LARGEST_KEY:
        raise InputError("is larger than the limit of 1 GB", "Split the class in two.", str(path))
    try:
        return Key.model_validate_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors()[0]
    if fault["loc"] == ("format",) and isinstance(fault["input"], int):
        cause = f"is a key of format {fault['input']}, which this release does not know"
        raise InputError(cause, "Upgrade symbayes.", str(path))
    where = ".".join(map(str, fault["loc"]))
    cause = f"is not a key, or is damaged ({where + ': ' if where else ''}{fault['msg']})"
    raise InputError(cause, "Give the key.json that `symbayes quiz` wrote, then the responses.", str(path))
