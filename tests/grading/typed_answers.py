"""Answers to the exercises beside this file, with what each earns. `grade` and the practice page must agree.

The key: 1a 0.0981, 1b 10/109, 1c odds 10/99, 2a Beta(8, 13), 2d (0.22, 0.56), 3a 1234.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
EXERCISES = [FOLDER / "exercises" / f"{name}.md" for name in ("screening", "coin", "counts")]
KEY = FOLDER / "key-format-1.json"

RIGHT = {
    "1b": [
        *("10/109", "0.092", "0,092", ".092", "9.2%", "9,2 %", "9.2 percent", "0.0917431", "9.17e-2"),
        *("90/981", "0.9*0.01/(0.9*0.01 + 0.09*0.99)", "0,9 x 0,01 / 0,0981", "=10/109", "≈ 0.092."),
        *("P(sick | positive = 1) = 0.092", "10/109 = 0.09", "10/109 (9.2%)", r"$\frac{10}{109}$"),
        *("10 in 109", "about 0.092", "10:99", "99 to 10 against", "1/(1 + exp(log(9.9)))"),
        "0'092",
        *("0·092", "0.09174…", "The answer is around 0.092 (rounded)", "10 over 109", "10/109 -> 9.2％"),
    ],
    "1a": ["0.09815", "0.09805", "0.0981 (4 d.p.)", "0.0981 to 4 decimal places"],
    "1c": ["10:99", "10 : 99", "9.9 to 1 against", "1 to 9,9", "10/99", "0.101", "10:99 odds"],
    "1g": ["10/9019", "0.001109", "1.109e-3", "1.109 × 10^-3"],
    "2a": [
        *("Beta(8, 13)", "beta(8,13)", "θ | k ~ Beta(2+6; 3+10)", "Beta(b = 13, a = 8)", "Beta(8,0; 13,0)"),
        *("p(θ | k) = Beta(θ; 8, 13)", "Beta(8, 13) distribution", "Beta with a = 8 and b = 13"),
    ],
    "2b": [
        *("(k+a-1)/(n+a+b-2)", "theta = (a - 1 + k) / (b + a + n - 2)", "1 - (n-k+b-1)/(n+a+b-2)"),
        *("1/(1 + (n − k + b − 1)/(k + a − 1))", "(ak + a^2 - a)/(a (n+a+b-2))"),
        r"\frac{a^{2} + a k - a}{a (n+a+b-2)}",
    ],
    "2c": ["Beta(a + k, b + n - k)", "beta(k+a, n-(k-b))"],
    "2d": ["0.22; 0.56", "0,22; 0,56", "22%; 56%"],
    "2e": ["binomial(n, k) theta^k (1 - theta)^(n - k)", "n!/(k! (n-k)!) * θ^k (1-θ)^(n-k)"],
    "3a": [
        "1234",
        "1,234",
        "1 234",
        "3702/3",
        "1233 2/2",
        "1234.5",
        "1234 messages",
    ],
    "3b": ["mean(x)", "sum(x)/n", "xbar", "x̄", "Σx/n", "sum(x_i)/n", "sum(x[i])/n"],
    "3c": ["free cash", "Cash, FREE", '"free" and "cash"', "free/cash", "cash & free"],
}

WRONG = {
    "1a": {"0.098151": None, "0.098049": None, "0.009": "one branch only"},
    "1b": {
        "0.9": "conditional transposed",
        "90%": "conditional transposed",
        "10/11": "base rate ignored",
        "0.909": "base rate ignored",
        "0.009": "joint not normalized",
        "0.101": "odds given as a probability",
        **dict.fromkeys(["0.09", "0.091", "0.5", "-0.092", "1:4", "0", "0.5 = 1/2"]),
    },
    "1c": {
        "99:10": "ratio upside down",
        "10 to 99 against": "ratio upside down",
        "10/109": "probability given as odds",
    },
    "2a": {"Beta(8, 19)": "failures counted as n", "Beta(8, 14)": None, "Gamma(8, 13)": None},
    "2b": {"(k+a)/(n+a+b)": "mean for the mode", "k/n": "MLE for the MAP", "(k+a-1)/(n+a+b-1)": None},
    "2c": {"Beta(a + k, b + n)": "failures counted as n", "Gamma(a + k, b + n - k)": None},
    "2d": {"0.22; 0.9": None},
    "2e": {"theta^k": None},
    "3a": {"3702": "sample size left out", "3702 messages": "sample size left out", "1235": None},
    "3b": {"n/sum(x)": "estimate upside down", "sum(x)": "sample size left out"},
    "3c": dict.fromkeys(["free team", "free free", "free cash team"]),
}

REVIEW = {
    "1b": [
        *("9.2", "10-Sep", "Oct-09", "2026-10-09", "10/9/2026", "09.10.2026", "01:04:00", "10:109"),
        *("no idea", "0.092 or 0.9", "10/109 = 0.9", "1/0", "#NAME?", "0.092 #", "(0.092", "10/109 0.5"),
        *("9^9^9^9", "(" * 400 + "1" + ")" * 399, "1" * 2000, "__import__('os')", "P(sick | positive)"),
    ],
    "2a": ["8, 13", "Beta", "Beta(8)"],
    "2b": ["(k+alpha-1)/(n+alpha+b-2)", "2(k+a-1)/2 (n+a+b-2)", "1.0001*(k+a-1)/(n+a+b-2)", "the mode"],
    "2d": ["0.56; 0.22", "0.22; what"],
    "2e": ["theta^k (1 - theta)^(n - k)"],
    "3a": ["1.234", "74040 seconds", "1234 thousand", "1234k", "1234 or more", "1234mm²", "£1234"],
    "3c": ["free cahs"],
}

CASES = [
    *((label, text, "right", None) for label, texts in RIGHT.items() for text in texts),
    *((label, text, "wrong", name) for label, texts in WRONG.items() for text, name in texts.items()),
    *((label, text, "review", None) for label, texts in REVIEW.items() for text in texts),
    *((label, text, "blank", None) for label in ("1b", "2b", "3c") for text in ("", " - ")),
]
