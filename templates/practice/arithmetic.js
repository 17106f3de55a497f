// Typed arithmetic and formulas. Whatever could be read in two ways is refused, and nothing is run as code.
const RULES = JSON.parse(document.getElementById("rules").dataset.rules);

// The page cannot tell. `note` names the reason, where there is one to give.
class Unsure extends Error {
  constructor(note = "") {
    super(note);
    this.note = note;
  }
}

const own = (table, name) => (Object.hasOwn(table, name) ? table[name] : undefined);
const total = (list) => list.reduce((a, b) => a + b, 0);
const entries = (...values) => values.flat(Infinity);

function entrywise(operation) {
  return function apply(...values) {
    const list = values.find(Array.isArray);
    if (!list) return operation(...values);
    return list.map((_, i) => apply(...values.map((value) => (Array.isArray(value) ? value[i] : value))));
  };
}

// Stirling's series, once the recurrence has made x large enough for it.
function logGamma(x) {
  if (!(x > 0)) return NaN;
  if (x < 30) return logGamma(x + 1) - Math.log(x);
  const tail = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5);
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + tail;
}

function erf(x) {
  if (Math.abs(x) > 6) return Math.sign(x);
  let sum = 0;
  for (let n = 0, term = x; n < 200; n += 1, term *= (2 * x * x) / (2 * n + 1)) sum += term;
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

const SCALAR_FUNCTIONS = {
  ...Object.fromEntries("exp log log2 log10 sqrt abs sign floor ceil".split(" ").map((f) => [f, Math[f]])),
  erf,
  Phi: (x) => (1 + erf(x / Math.SQRT2)) / 2,
  logit: (x) => Math.log(x / (1 - x)),
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
  gamma: (x) => Math.exp(logGamma(x)),
  factorial: (x) => Math.exp(logGamma(x + 1)),
  beta: (a, b) => Math.exp(logGamma(a) + logGamma(b) - logGamma(a + b)),
  binomial: (n, k) => Math.exp(logGamma(n + 1) - logGamma(k + 1) - logGamma(n - k + 1)),
};
const LIST_FUNCTIONS = {
  sum: total,
  prod: (list) => list.reduce((a, b) => a * b, 1),
  mean: (list) => total(list) / list.length,
  count: (list) => list.length,
  max: (list) => Math.max(...list),
  min: (list) => Math.min(...list),
  median(list) {
    const sorted = [...list].sort((a, b) => a - b);
    return (sorted[Math.floor((list.length - 1) / 2)] + sorted[Math.floor(list.length / 2)]) / 2;
  },
};
const OPERATORS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "^": (a, b) => a ** b,
};
const CLOSING = { "(": ")", "[": "]", "{": "}" };


function recurring(_, whole, fixed, period) {
  const above = BigInt(whole + fixed + period) - BigInt(whole + fixed);
  return `(${above}/${"9".repeat(period.length)}${"0".repeat(fixed.length)})`;
}

const LATEX = [
  [/(\d+)\.(\d*)\\overline\{(\d+)\}/g, recurring],
  [/\^\{([^{}]*)\}/g, "^($1)"],
  [/_\{(\w+)\}/g, "_$1"],
  [/\\sqrt\{([^{}]*)\}/g, " sqrt($1)"],
  [/\\[dt]?binom\{([^{}]*)\}\{([^{}]*)\}/g, " binomial($1, $2)"],
  [/(?<!\d ?(?=\\[dt]?frac\{\d+\}\{\d+\}))\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}/g, "(($1)/($2))"],
  [/\\(?:bar|overline)(?:\{([a-z])\}| ([a-z]))/g, "$1$2bar"],
];

function withoutLatex(text) {
  const plainer = LATEX.reduce((t, [pattern, by]) => t.replace(pattern, by), text);
  if (plainer !== text) return withoutLatex(plainer);
  return text.replace(/\\cdot|\\times/g, "*").replace(/\\(?=[a-z]{2})/g, " ");
}

// 2½, e^-2θ, a point after something that is no digit, a digit after a power, and a letter before 6C2.
const MISREAD = [/\d ?[½⅓⅔¼¾]/, /\^-?[\w.]+(?:[α-ω]|\\(?!cdot|times))/, /[\p{L}\p{No})]\.\d/u, /\p{No}\d/u, /\p{L}\d+C|\d \d+C|\^ ?(ln|log)/u];

// Each token's text, and whether a space comes before it.
function tokensOf(text, point) {
  if (MISREAD.some((pattern) => pattern.test(text))) throw new Unsure();
  const plain = withoutLatex(text)
    .replace(/(\w)[\u0304\u0305]/g, "$1bar")
    .replace(/⁻?[⁰¹²³⁴-⁹]+/g, (raised) => `^(${raised.normalize("NFKC").replace("−", "-")})`)
    .replace(/[₀-₉]+/g, (lowered) => `_${lowered.normalize("NFKC")}`)
    .replace(/[½⅓⅔¼¾⅕⅖⅗⅘]/g, (fraction) => `(${fraction.normalize("NFKC")})`)
    .replace(/\[i\]|ᵢ/g, "")
    .replace(/[Σ∑] ?([a-z])(?:_i)?(?= ?[-+/)]|$)/g, " sum($1)")
    .replace(/[α-ωΑ-Ωµϑϵϕ](_\w+)?/g, (word, rest = "") => ` ${RULES.greek[word[0]] ?? word[0]}${rest} `)
    .replace(/\((\w+) choose (\w+)\)/g, " binomial($1, $2)")
    .replace(/(?<![\w.^)])(\d+)C(\d+)(?![\w.])/g, " binomial($1, $2)")
    .replace(/\bC\(/g, "binomial(")
    .replace(/\b(ln|sqrt)(?=\d)/g, "$1 ")
    .replace(/\*\*/g, "^")
    .replace(/[×·⋅]/g, "*")
    .replace(/[÷⁄]/g, "/")
    .replace(/√/g, " sqrt ");
  const found = plain.matchAll(/(\s*)((?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+(?![\w.]))?%?|[A-Za-z]\w*|\S)/g);
  const isKnown = (name) => Object.hasOwn(point, name);
  return [...found].flatMap(([, space, word]) => {
    const isProduct = !isKnown(word) && !functionNamed(word) && /^(?!pi|or|no)\w\w$/.test(word) && [...word].every(isKnown);
    return (isProduct ? [...word] : [word]).map((part, i) => ({ text: part, spaced: Boolean(space) && !i }));
  });
}

function functionNamed(word) {
  const name = own(RULES.functions, word) ?? word;
  return own(SCALAR_FUNCTIONS, name) ?? own(LIST_FUNCTIONS, name);
}

function lookUp(name, point) {
  if (Object.hasOwn(point, name)) return point[name];
  if (name === "pi" || name === "e") return name === "e" ? Math.E : Math.PI;
  const [, stem, suffix] = name.match(/^(\w+?)_?(bar|i)$/) ?? [];
  if (Array.isArray(own(point, stem))) return suffix === "i" ? point[stem] : LIST_FUNCTIONS.mean(point[stem]);
  throw new Unsure();
}

// The value of the text, a number or a list, where `point` gives the names theirs.
function evaluate(text, point = {}) {
  const found = tokensOf(text, point);
  const tokens = found.map((token) => token.text);
  let at = 0;
  const accept = (sign) => tokens[at] === sign && ++at;
  const isAt = (...signs) => signs.includes(tokens[at]);
  const combine = (sign, ...values) => entrywise(OPERATORS[sign])(...values);
  const isNumber = (token = "") => /^\.?\d/.test(token);
  const isWord = (token = "") => /^[A-Za-z]/.test(token);
  const startsFactor = () => (isNumber(tokens[at]) ? /[)\]}!]/.test(tokens[at - 1]) : isWord(tokens[at]) || isAt("(", "[", "{"));

  function signed(read) {
    if (accept("-")) return combine("*", -1, signed(read));
    return accept("+") ? signed(read) : read();
  }
  function sum() {
    let value = signed(product);
    while (isAt("+", "-")) value = combine("+", value, signed(product));
    return value;
  }
  function product() {
    let value = factor();
    for (;;) {
      if (accept("/")) {
        value = combine("/", value, signed(factor));
        if (startsFactor()) throw new Unsure(); // 1/2 x
      } else if (accept("*") || startsFactor()) value = combine("*", value, signed(factor));
      else return value;
    }
  }
  function factor() {
    let value = primary();
    while (accept("!")) value = entrywise(SCALAR_FUNCTIONS.factorial)(value);
    return accept("^") ? combine("^", value, exponent()) : value;
  }
  function exponent() {
    const isBracketed = isAt("(", "{");
    const value = signed(primary);
    const isStuck = !isBracketed && isWord(tokens[at]) && !found[at].spaced;
    if (isStuck || isAt("^", "!")) throw new Unsure(); // e^-2t, 2^3^2
    return value;
  }
  function listed(opening) {
    const values = [sum()];
    while (accept(",")) values.push(sum());
    if (!accept(CLOSING[opening])) throw new Unsure();
    return values;
  }
  function applied(name, apply) {
    const isBracketed = accept("(");
    const values = isBracketed ? listed("(") : [primary()];
    const isRaised = isAt("^", "!") && (!isBracketed || /^(ln|log|sum|prod)/.test(name));
    if (isRaised || (!isBracketed && (startsFactor() || isAt("*", "/")))) throw new Unsure(); // log(x)^2, ln 2/3
    const takesList = Object.values(LIST_FUNCTIONS).includes(apply);
    if (takesList && (Array.isArray(values[0]) || /^m(ax|in)$/.test(name))) return apply(entries(values));
    if (takesList || apply.length !== values.length) throw new Unsure();
    return entrywise(apply)(...values);
  }
  function primary() {
    const token = tokens[at++] ?? "";
    if (isNumber(token)) return parseFloat(token) / (token.endsWith("%") ? 100 : 1);
    if (own(CLOSING, token)) {
      const values = listed(token);
      return values.length === 1 ? values[0] : values;
    }
    if (!isWord(token)) throw new Unsure();
    const apply = !Object.hasOwn(point, token) && functionNamed(token);
    return apply ? applied(token, apply) : lookUp(token, point);
  }

  const value = sum();
  if (at !== tokens.length) throw new Unsure();
  return value;
}

// The result of the work, or null where the page cannot tell.
function attempt(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unsure || error instanceof RangeError) return null;
    throw error;
  }
}
