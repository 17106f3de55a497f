"""Random networks: every answer and step must be confirmed, by whichever working is asked for."""

import random

import pytest

from symbayes.errors import Source, SymbayesError
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.solving import solve

CHANCES = ["0", "1", "0.1", "0.25", "1/3", "60%", "0.85", "1/2", "0.02", "2/7"]
NO_ANSWER = ("impossible", "no finite value", "nothing to infer")


def event(rng, name, outcomes):
    if outcomes == 2:
        return rng.choice([name, f"not {name}"])
    return f"{name} {rng.choice(['=', '=', '=', '!=', '<', '>='])} {rng.randint(1, outcomes)}"


def distribution(rng, outcomes):
    if outcomes == 2:
        return f"Bernoulli({rng.choice(CHANCES)})"
    weights = ", ".join(f"{k}: {rng.randint(k == 1, 4)}" for k in range(1, outcomes + 1))
    return rng.choice([f"Choice({weights})", f"Choice(1..{outcomes})", f"Binomial({outcomes}, 0.4)"])


def random_problem(seed):
    rng = random.Random(seed)
    sizes, lines = {}, []
    for name in "abcdf"[: rng.randint(2, 5)]:
        outcomes = rng.choice([2, 2, 2, 3, 5])
        parents = rng.sample(sorted(sizes), min(len(sizes), rng.choice([1, 1, 2])))
        tested = (f"{distribution(rng, outcomes)} if {event(rng, p, sizes[p])} else " for p in parents)
        lines.append(f"{name} ~ {''.join(tested)}{distribution(rng, outcomes)}")
        sizes[name] = outcomes

    def some_event(name):
        other = rng.choice(sorted(sizes))
        compound = (
            f"({event(rng, name, sizes[name])} {rng.choice(['or', 'and'])} {event(rng, other, sizes[other])})"
        )
        return compound if rng.random() < 0.15 else event(rng, name, sizes[name])

    target, other, *_ = names = rng.sample(sorted(sizes), len(sizes))
    given = ", ".join(map(some_event, names[1 : rng.randint(1, 4)]))
    bar, by = (
        f" | {given}" if given else "",
        rng.choice(["", " by formula", " by tree", " by table", " by odds"]),
    )
    queries = [f"{head}({some_event(target)}{bar}){by}" for head in ("P", "P", "P", "odds", "log_odds")]
    queries += [f"{head}({target}{bar})" for head in ("posterior", "E", "Var", "map", "interval")]
    queries += [
        f"independent({target}, {other})",
        f"bayes_factor({some_event(target)} | {some_event(other)})",
    ]
    return "; ".join([*lines, f"find {rng.choice(queries)}"])


@pytest.mark.parametrize("seeds", [range(start, start + 40) for start in range(0, 160, 40)])
def test_random_networks_are_confirmed(seeds):
    answered = 0
    for text in map(random_problem, seeds):
        try:
            model = read_model(Source(text, text))
            answered += bool(solve(pose(model, model.queries[0])).steps)
        except SymbayesError as refusal:
            assert any(reason in refusal.cause for reason in NO_ANSWER), text
    assert answered > len(seeds) / 2
