"""What each LaTeX command stands for."""

from symbayes.expr.names import LETTERS
from symbayes.expr.spelling import words


def _all(spellings: str, meaning: str) -> dict[str, str]:
    return dict.fromkeys(spellings.split(), meaning)


SIGNS = {
    **_all("cdot times ast star cdotp bullet centerdot", "*"),
    **_all("div slash", "/"),
    **_all("le leq leqslant leqq", "<="),
    **_all("ge geq geqslant geqq", ">="),
    **_all("lt ll", "<"),
    **_all("gt gg", ">"),
    **_all("ne neq", "!="),
    **_all("approx simeq cong approxeq doteq thickapprox", "≈"),
    **_all("propto varpropto", "∝"),
    **_all("sim thicksim", "~"),
    **_all("coloneqq coloneq triangleq equiv defeq eqdef", ":="),
    **_all("eqqcolon", "="),
    **_all("in", "∈"),
    **_all("mid vert given textbar", "|"),
    **_all("| Vert parallel", "‖"),
    **_all("cap land wedge &", "and"),
    **_all("cup lor vee", "or"),
    **_all("neg lnot", "not"),
    **_all("setminus backslash", "∖"),
    **_all("perp bot indep independent Perp", "⊥"),
    **_all("top intercal", "⊤"),
    **_all("{ lbrace", "\\{"),
    **_all("} rbrace", "\\}"),
    **_all("lbrack lparen", "("),
    **_all("rbrack rparen", ")"),
    **_all("ldots cdots dots dotsc dotsb dotsm vdots hdots", "..."),
    **_all("Rightarrow Longrightarrow implies therefore Leftarrow impliedby leadsto", "⇒"),
    **_all("Leftrightarrow Longleftrightarrow iff leftrightarrow", "⇔"),
    **_all("to rightarrow longrightarrow mapsto uparrow downarrow", "→"),
    **_all("quad qquad hfill", "gap"),
    **_all("cr newline", "row"),
    "infty": "∞",
    "partial": "∂",
    "nabla": "∇",
    "sum": "∑",
    "prod": "∏",
    "int": "∫",
    "iint": "∬",
    "prime": "'",
    "colon": ":",
    "%": "%",
    "forall": "∀",
    "pm": "±",
    "mp": "∓",
    "_": "_",
    "surd": "√",
}
NAMES = {
    **{name: name for name in LETTERS},
    **{f"var{name}": name for name in words("theta epsilon phi rho sigma pi kappa Gamma Phi")},
    **{
        name: name
        for name in words("log ln exp sin cos tan tanh arctan det max min arg lim Pr argmax argmin")
    },
    "sup": "max",
    "inf": "min",
    "complement": "c",
    "imath": "i",
    "jmath": "j",
}
ACCENTS = {
    **_all("hat widehat", "hat"),
    **_all("bar overline widebar", "bar"),
    **_all("tilde widetilde", "tilde"),
}
FENCES = {
    **_all("lvert rvert", "abs"),
    **_all("lVert rVert", "norm"),
    **_all("lfloor rfloor", "floor"),
    **_all("lceil rceil", "ceil"),
    **_all("langle rangle", "angle"),
}
UNICODE_FENCES = {"⌊": "lfloor", "⌋": "rfloor", "⌈": "lceil", "⌉": "rceil", "⟨": "langle", "⟩": "rangle"}

SPACES = words(", ; : ! > enspace thinspace medspace thickspace negthinspace space") | {" ", "\n", "\t"}
IGNORED = words(
    """displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere qed
    middle big Big bigg Bigg bigm Bigm biggm Biggm bf it cal sf boldmath small large Large footnotesize
    normalsize scriptsize allowbreak nobreak displaybreak mathstrut strut relax xspace hline centering
    qty checkmark square blacksquare Box noindent protect $ / -"""
)
SIZED = words("bigl Bigl biggl Biggl bigr Bigr biggr Biggr")
IGNORED_WITH_ARGUMENT = words("label color vspace phantom hphantom vphantom noalign footnote cite mspace")
UNWRAPPED = words(
    """boxed fbox ensuremath mathbf boldsymbol bm pmb vec underline cancel bcancel xcancel smash mathop
    mathrel mathbin mathord mathclap mathllap mathrlap lefteqn shoveleft shoveright substack overrightarrow
    mathnormal num Aboxed symbf displaylines"""
)
UPRIGHT = words("mathrm operatorname mathit mathsf mathtt operatornamewithlimits")
TEXT = words("text textrm textit textbf textsf texttt textsc textup textnormal mbox hbox emph why")
MATRICES = words("matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix psmallmatrix bsmallmatrix")
CASES = words("cases dcases rcases")
WITH_COLUMNS = words("array alignat alignedat subarray tabular")

USUAL_MACROS = {
    "E": (0, "E"),
    "P": (0, "P"),
    "Prob": (0, "P"),
    "N": (0, r"\mathcal{N}"),
    "R": (0, r"\mathbb{R}"),
    "T": (0, r"\top"),
    "d": (0, "d"),
    "dd": (0, "d"),
    "diff": (0, "d"),
    "iid": (0, r"\sim"),
    "norm": (1, r"\lVert #1 \rVert"),
    "abs": (1, r"\lvert #1 \rvert"),
    "textcolor": (2, "#2"),
    "colorbox": (2, "#2"),
    "cancelto": (2, "#2"),
    "xrightarrow": (1, r"\overset{#1}{\to}"),
    "xRightarrow": (1, r"\overset{#1}{\implies}"),
    "xlongequal": (1, r"\overset{#1}{=}"),
    "dv": (2, r"\frac{d #1}{d #2}"),
    "pdv": (2, r"\frac{\partial #1}{\partial #2}"),
    **{name: (0, rf"\operatorname{{{name}}}") for name in words("Var var Cov tr Tr logit sgn sign diag")},
}
"""Commands that a fragment may use without the preamble that defined them: arguments, and body."""
