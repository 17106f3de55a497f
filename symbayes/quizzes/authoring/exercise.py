"""An exercise, read and ready to be drawn many times."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from symbayes.errors import InputError, Span, did_you_mean
from symbayes.quizzes.authoring.conditions import Condition, read_condition
from symbayes.quizzes.authoring.draws import Draws, read_draws
from symbayes.quizzes.authoring.spec import Setting
from symbayes.quizzes.authoring.template import Template


@dataclass(frozen=True, eq=False)
class Exercise:
    """With `points`, the parts' own points are scaled to add up to it."""

    name: str
    title: str
    path: Path
    points: float | None
    draws: Draws
    conditions: tuple[Condition, ...]
    model: Template | None
    model_line: int
    words: Mapping[str, tuple[Template, Span | None]]
    body: Template


def read_exercise(setting: Setting, functions: Collection[str]) -> Exercise:
    """`functions` are what the body may call."""
    fields, listing = setting.file.fields, setting.file.listing
    written = fields["draw"].mapping() if "draw" in fields else {}
    draws = read_draws(written, functions, setting.draw)
    for name, entry in setting.draw.items():
        if name not in (*draws.names, *written):
            remedy = did_you_mean(name, draws.names, f"It draws {', '.join(draws.names) or 'nothing'}.")
            raise InputError(f"{listing.name} does not draw {name}", remedy, entry.key_at)
    required = (*(fields["require"].items() if "require" in fields else ()), *setting.require)
    words = fields["words"].mapping() if "words" in fields else {}
    model = fields["model"].lines() if "model" in fields else None
    own_points = fields["points"].points() if "points" in fields else None
    return Exercise(
        name=listing.name,
        title=listing.title,
        path=listing.path,
        points=own_points if setting.points is None else setting.points,
        draws=draws,
        conditions=tuple(read_condition(entry, draws.names) for entry in required),
        model=Template(model, draws.names, model=True) if model else None,
        model_line=model.first_line if model else 1,
        words={key: (Template(entry.source(), draws.names), entry.key_at) for key, entry in words.items()},
        body=Template(setting.file.body, (*draws.names, *functions)),
    )
