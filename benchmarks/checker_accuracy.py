"""How often the checker settles a step, catches a planted fault at its line, and blames a right line.

python benchmarks/checker_accuracy.py [FAULTS_PER_MODEL] [SEED]
"""

import sys
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from checker.labelled import documents, single_steps
from checker.mutating import MODELS, Worked, faults, rewritings

from symbayes.checker import correcting

SETTLED = ("correct", "assumed", "wrong")


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})"


def labelled_derivations() -> None:
    for name in ("steps", "homework", "proofs", "elsewhere"):
        tally: Counter[str] = Counter()
        for work in single_steps() if name == "steps" else documents(name):
            steps = work.verdicts()
            blamed = {step.line for step in steps if step.verdict == "wrong"}
            tally.update(steps=len(steps), settled=sum(step.verdict in SETTLED for step in steps))
            tally.update(
                wrong=len(work.wrong), caught=len(work.wrong & blamed), blamed=len(blamed - work.wrong)
            )
        print(
            f"{name}: settled {share(tally['settled'], tally['steps'])}, caught {tally['caught']} of "
            f"{tally['wrong']} wrong lines, blamed {tally['blamed']} right ones"
        )


def own_derivations(per_model: int, seed: int) -> None:
    tally: Counter[str] = Counter()
    for model in MODELS:
        work, random = Worked(model), Random(f"{seed} {model}")
        steps = (*work.verdicts, *work.checked(work.derivation, "md"))
        tally.update(steps=len(steps), passed=sum(step.verdict in ("correct", "assumed") for step in steps))
        changes = list(work.changes(faults))
        for at, changed in random.sample(changes, min(per_model, len(changes))):
            if work.is_refuted(at, changed):
                caught, step = work.caught(changed)
                tally.update(faults=1, caught=caught)
                if not caught:
                    print(f"missed in {model}: {step and (step.verdict.value, step.at.text, step.reason)}")
        changes = list(work.changes(rewritings))
        for _, changed in random.sample(changes, min(per_model // 3, len(changes))):
            tally.update(rewritings=1, blamed=any(step.verdict == "wrong" for step in work.checked(changed)))
    print(f"{len(MODELS)} models, as LaTeX and Markdown: settled {share(tally['passed'], tally['steps'])}")
    print(f"faults caught at their line: {share(tally['caught'], tally['faults'])}")
    print(f"harmless rewritings called wrong: {share(tally['blamed'], tally['rewritings'])}")


if __name__ == "__main__":
    # Corrections change no verdict, and take most of the time.
    correcting.corrected = lambda *_: None
    per_model, seed = (*map(int, sys.argv[1:]), *(12, 1)[len(sys.argv) - 1 :])
    labelled_derivations()
    own_derivations(per_model, seed)
