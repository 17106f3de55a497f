"""The LaTeX that a formula may hold: what pdflatex, Typst and a browser all set alike.

Nothing else reaches a .tex file, so a formula can neither read nor write files, nor define commands.
"""

from functools import cache

from symbayes.render.math.mathml import parsed


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


RELATIONS = _commands(
    """le leq ge geq ne neq approx sim simeq cong equiv propto ll gg leqslant geqslant lesssim gtrsim
    nless ngtr nleq ngeq nsim asymp doteq triangleq prec succ preceq succeq in notin ni subset subseteq
    subsetneq supset supseteq perp parallel mid nmid vdash models to gets mapsto rightarrow leftarrow
    leftrightarrow Rightarrow Leftarrow Leftrightarrow longrightarrow longleftarrow longmapsto
    Longrightarrow Longleftarrow Longleftrightarrow nRightarrow rightsquigarrow uparrow downarrow nearrow
    searrow iff implies impliedby therefore because gtrless lessgtr"""
)
SYMBOLS = RELATIONS | _commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi
    pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi
    Sigma Upsilon Phi Psi Omega ell hbar imath jmath aleph Re Im partial nabla infty emptyset varnothing
    forall exists nexists neg lnot top bot prime complement angle triangle square blacksquare checkmark
    clubsuit diamondsuit heartsuit spadesuit dagger intercal pm mp times div cdot ast star circ bullet
    diamond oplus ominus otimes odot cap cup sqcup setminus backslash wedge vee land lor sum prod coprod int
    iint iiint oint bigcap bigcup bigvee bigwedge bigoplus bigotimes langle rangle lfloor rfloor lceil rceil
    vert Vert lvert rvert lVert rVert lbrace rbrace lbrack rbrack ldots cdots vdots ddots colon"""
)
TEXT = _commands("text textrm textbf textit textsf texttt")
_ONLY_IN_TEXT = _commands("textbackslash textasciicircum textasciitilde")
IN_TEXT = TEXT | _commands("{ } % $ & # _ , ; ! quad qquad") | {"\\ "} | _ONLY_IN_TEXT
COMMANDS = (
    SYMBOLS
    | IN_TEXT - _ONLY_IN_TEXT
    | _commands(
        r"""\ | : dots not frac dfrac tfrac cfrac binom dbinom tbinom sqrt left middle right big
        Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm hat widehat bar overline
        underline tilde widetilde vec dot ddot check breve acute grave overrightarrow overbrace underbrace
        overset underset stackrel xrightarrow xleftarrow boxed phantom mathrm mathbf mathit mathsf mathtt
        mathcal mathbb mathfrak boldsymbol operatorname mathop mathbin mathrel mathord limits nolimits
        displaystyle textstyle scriptstyle hspace enspace thinspace color textcolor begin end hline exp log
        ln lg sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh min max inf sup lim liminf limsup
        arg det dim deg gcd ker Pr mod bmod pmod"""
    )
)
ENVIRONMENTS = frozenset(
    "aligned gathered cases array subarray matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix".split()  # noqa: SIM905
)
COLOURS = frozenset("black gray red green blue cyan magenta orange purple brown teal violet".split())  # noqa: SIM905

SYNONYMS = {
    r"\lt": "<",
    r"\gt": ">",
    r"\bm": r"\boldsymbol",
    r"\pmb": r"\boldsymbol",
    r"\mathscr": r"\mathcal",
    r"\mathbbm": r"\mathbf",
    r"\mathds": r"\mathbf",
    r"\dotsc": r"\ldots",
    r"\dotsb": r"\cdots",
    r"\mbox": r"\text",
    r"\textnormal": r"\text",
    r"\emph": r"\textit",
    r"\textsc": r"\text",
    r"\coloneqq": ":=",
    r"\argmax": r"\operatorname*{arg\,max}",
    r"\argmin": r"\operatorname*{arg\,min}",
    r"\E": r"\mathbb{E}",
    r"\R": r"\mathbb{R}",
    r"\N": r"\mathbb{N}",
    r"\Z": r"\mathbb{Z}",
    r"\Var": r"\operatorname{Var}",
    r"\Cov": r"\operatorname{Cov}",
    r"\nonumber": "",
    r"\notag": "",
    "%": r"\%",
    "#": r"\#",
    "$": r"\$",
}


@cache
def symbol_commands() -> dict[str, str]:
    """The command for each Unicode symbol: θ, ≤, ∑."""
    found = {"".join(parsed(command).itertext()): command for command in sorted(SYMBOLS, reverse=True)}
    found |= {"−": "-", "·": r"\cdot", "µ": r"\mu", "…": r"\ldots", "√": r"\surd", "′": "'", "⊥": r"\perp"}
    return {symbol: command for symbol, command in found.items() if len(symbol) == 1 and not symbol.isascii()}
