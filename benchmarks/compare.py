"""Time symbayes beside its peers, in one run: python benchmarks/compare.py [PART...]

The parts are startup, engine, checker, moodle, pdf and classes. With none named, all are run.
"""

import compileall
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from measuring import SYMBAYES, Cost, measured
from textbook import GIVE_UP_SECONDS, MODELS

import symbayes

HERE = Path(__file__).resolve().parent
EXERCISES = [HERE / "exercises" / name for name in ("screening", "screening", "mode", "mode", "mode-choice")]


def _importing_sympy() -> Cost:
    cost = measured([sys.executable, "-c", "import sympy"], repeats=7)
    print(f"import sympy: {cost}")
    return cost


def startup() -> None:
    unit = _importing_sympy()
    test = "sick ~ Bernoulli(1%); positive ~ Bernoulli(90% if sick else 9%); find P(sick | positive)"
    for arguments in (
        ["--help"],
        ["list"],
        *(["derive", text] for text in (test, MODELS[1][0], MODELS[9][0])),
    ):
        cost = measured([*SYMBAYES, *arguments], repeats=7)
        print(f"{' '.join(arguments)}: {cost}; {cost.cpu / unit.cpu:.1f} x the import")


def engine() -> None:
    ratios, memory = {}, []
    for number, (model, _) in enumerate(MODELS):
        ours, theirs = (
            measured([sys.executable, str(HERE / "textbook.py"), who, str(number)])
            for who in ("symbayes", "sympy")
        )
        seconds = float(theirs.output.split()[0])
        ratios[seconds / float(ours.output)] = seconds < GIVE_UP_SECONDS
        memory.append(ours.megabytes)
        print(f"{model}: {1000 * float(ours.output):.0f} ms; sympy {1000 * seconds:.0f} ms")
    finished = [ratio for ratio, done in ratios.items() if done]
    print(f"Geometric mean: {geometric_mean(ratios):.1f} x faster, in at most {max(memory):.0f} MB.")
    print(
        f"Over the {len(finished)} that sympy finished in {GIVE_UP_SECONDS} s: {geometric_mean(finished):.1f} x."
    )


def _page(steps: int) -> str:
    """A Beta MAP worked again and again, with other numbers each time."""
    block = r"""% symbayes: theta ~ Beta(A, b); k ~ Binomial(n, theta)
\begin{align*}
p(\theta \mid k) &\propto \theta^{k}(1-\theta)^{n-k}\,\theta^{A-1}(1-\theta)^{b-1} \\
  &= \theta^{k+A-1}(1-\theta)^{n-k+b-1} \\
\frac{d}{d\theta}\log p(\theta \mid k) &= \frac{k+A-1}{\theta} - \frac{n-k+b-1}{1-\theta} = 0 \\
(k+A-1)(1-\theta) &= (n-k+b-1)\theta \\
\hat\theta &= \frac{k+A-1}{n+A+b-2}
\end{align*}
"""
    return "".join(block.replace("A", str(2 + copy)) for copy in range(steps // 6))


def checker() -> None:
    unit = _importing_sympy()
    with tempfile.TemporaryDirectory() as folder:
        for steps in (30, 300):
            Path(folder, "page.tex").write_text(_page(steps))
            cost = measured([*SYMBAYES, "check", f"{folder}/page.tex"], repeats=3)
            print(f"check, {steps} steps: {cost}; {cost.cpu / unit.cpu:.1f} x the import")


def _quiz(versions: int, format: str, *more: str, copies: int = 1, repeats: int = 3) -> Cost:
    files = [f"{path}.md" for path in EXERCISES] * copies
    cost = measured([*SYMBAYES, "quiz", *files, "-n", str(versions), "--format", format, *more], repeats)
    print(f"symbayes, {versions} versions of {len(files)} to {format} {' '.join(more)}: {cost}")
    return cost


def _beside_exams(function: str, format: str, versions: int) -> Cost:
    ours = _quiz(versions, format)
    has_exams = (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(exams)"], capture_output=True).returncode
    )
    if not has_exams:
        print("R/exams is not installed, so there is nothing to compare with.")
        return ours
    call = f"set.seed(1); exams::{function}(commandArgs(TRUE), n = {versions}, dir = '.')"
    theirs = measured(["Rscript", "-e", call, *(f"{path}.Rmd" for path in EXERCISES)])
    print(f"R/exams: {theirs}; symbayes is {theirs.cpu / ours.cpu:.1f} x faster")
    return ours


def moodle() -> None:
    small, large = (_beside_exams("exams2moodle", "moodle", versions) for versions in (100, 1000))
    alone = _quiz(1000, "moodle", "--processes", "1", repeats=1)
    print(
        f"Ten times the work: {large.cpu / small.cpu:.1f} x the CPU. All cores: {alone.wall / large.wall:.1f} x sooner."
    )


def pdf() -> None:
    _beside_exams("exams2pdf", "pdf", 100)


def classes() -> None:
    small, large = (_quiz(students, "pdf", copies=2, repeats=1) for students in (100, 1000))
    print(f"Ten times the students: {large.cpu / small.cpu:.1f} x the CPU.")


PARTS = {part.__name__: part for part in (startup, engine, checker, moodle, pdf, classes)}

if __name__ == "__main__":
    if not PARTS.keys() >= set(sys.argv[1:]):
        raise SystemExit(__doc__)
    # pip compiles what it installs, as it did our peers. A checkout may not have been.
    compileall.compile_dir(Path(symbayes.__file__).parent, quiet=1)
    for name in sys.argv[1:] or PARTS:
        print(f"\n{name}", flush=True)
        PARTS[name]()
