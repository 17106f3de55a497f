// Typed arithmetic and formulas, read as the model language reads them. Nothing typed is run as code.
const RULES = JSON.parse(document.getElementById("rules").dataset.rules);

class Unreadable extends Error {}
class UnknownName extends Unreadable {}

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

function tokensOf(text) {
  const plain = text
    .replace(/(\w)[\u0304\u0305]/g, "$1bar")
    .replace(/[⁰¹²³⁴-⁹]+/g, (raised) => `^${raised.normalize("NFKC")}`)
    .replace(/[₀-₉]+/g, (lowered) => `_${lowered.normalize("NFKC")}`)
    .replace(/[½⅓⅔¼¾]/g, (fraction) => `(${fraction.normalize("NFKC")})`)
    .replace(/[α-ωΑ-Ωµϑϵϕ](_\w+)?/g, (word, rest = "") => ` ${RULES.greek[word[0]] ?? word[0]}${rest} `)
    .replace(/\*\*/g, "^")
    .replace(/[×·⋅]/g, "*")
    .replace(/[÷⁄]/g, "/")
    .replace(/√/g, " sqrt ")
    .replace(/\[i\]|ᵢ/g, "");
  return plain.match(/(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?|[A-Za-z]\w*|\S/g) ?? [];
}

function lookUp(name, point) {
  if (Object.hasOwn(point, name)) return point[name];
  if (name === "pi" || name === "e") return name === "e" ? Math.E : Math.PI;
  const [, stem, suffix] = name.match(/^(\w+?)_?(bar|i)$/) ?? [];
  if (Array.isArray(own(point, stem))) return suffix === "i" ? point[stem] : LIST_FUNCTIONS.mean(point[stem]);
  if ([...name].every((letter) => Object.hasOwn(point, letter))) {
    return [...name].map((letter) => point[letter]).reduce((a, b) => entrywise(OPERATORS["*"])(a, b));
  }
  throw new UnknownName();
}

// The value of the text, a number or a list, where `point` gives the names theirs.
function evaluate(text, point = {}) {
  const tokens = tokensOf(text);
  let at = 0;
  const accept = (sign) => tokens[at] === sign && ++at;
  const combine = (sign, ...values) => entrywise(OPERATORS[sign])(...values);
  const isNumber = (token = "") => /^\.?\d/.test(token);
  const startsFactor = () =>
    isNumber(tokens[at]) ? tokens[at + 1] === "^" || /[)\]}!]/.test(tokens[at - 1]) : /^[A-Za-z([{]/.test(tokens[at] ?? "");

  function signed(read) {
    if (accept("-")) return combine("*", -1, signed(read));
    return accept("+") ? signed(read) : read();
  }
  function sum() {
    let value = signed(product);
    while (tokens[at] === "+" || tokens[at] === "-") value = combine("+", value, signed(product));
    return value;
  }
  function product() {
    let value = factor();
    for (;;) {
      if (accept("/")) {
        value = combine("/", value, signed(factor));
        if (startsFactor()) throw new Unreadable(); // 1/2 x could be either
      } else if (accept("*") || startsFactor()) value = combine("*", value, signed(factor));
      else return value;
    }
  }
  function factor() {
    let value = primary();
    while (accept("!")) value = entrywise(SCALAR_FUNCTIONS.factorial)(value);
    return accept("^") ? combine("^", value, signed(factor)) : value;
  }
  function listed(opening) {
    const values = [sum()];
    while (accept(",")) values.push(sum());
    if (!accept(CLOSING[opening])) throw new Unreadable();
    return values;
  }
  function primary() {
    const token = tokens[at++] ?? "";
    if (isNumber(token)) return parseFloat(token) / (token.endsWith("%") ? 100 : 1);
    if (own(CLOSING, token)) {
      const values = listed(token);
      return values.length === 1 && token !== "[" ? values[0] : values;
    }
    if (!/^[A-Za-z]/.test(token)) throw new Unreadable();
    const name = Object.hasOwn(point, token) ? "" : (own(RULES.functions, token) ?? token);
    const [scalar, ofList] = [own(SCALAR_FUNCTIONS, name), own(LIST_FUNCTIONS, name)];
    if (!scalar && !ofList) return lookUp(token, point);
    const values = accept("(") ? listed("(") : [factor()];
    if (scalar && scalar.length !== values.length) throw new Unreadable();
    return scalar ? entrywise(scalar)(...values) : ofList(entries(values));
  }

  const value = sum();
  if (at !== tokens.length) throw new Unreadable();
  return value;
}

function splitOutsideBrackets(text, separators) {
  const pieces = [""];
  let depth = 0;
  for (const character of text) {
    depth += "([{".includes(character) - ")]}".includes(character);
    if (separators.includes(character) && depth === 0) pieces.push("");
    else pieces[pieces.length - 1] += character;
  }
  return pieces.map((piece) => piece.trim()).filter(Boolean);
}

// A formula's numbers or, with its family, a distribution's arguments in order.
function read(text, point = {}) {
  const [, word = "", inside] = text.match(/^(\w+) ?[([](.*)[)\]]$/) ?? [];
  const family = RULES.families.find((one) => one.names.includes(word.toLowerCase().replaceAll("_", "")));
  if (!family || /^(exp|binomial)\(/.test(text) || /^[^(]*\)/.test(inside)) {
    return { family: null, numbers: entries(evaluate(text, point)) };
  }
  const [named, unnamed] = [new Map(), []];
  for (const argument of splitOutsideBrackets(inside, ",;")) {
    const [, name, formula] = argument.match(/^(?:(\w+) ?= ?)?(.*)$/);
    const [parameter, conversion] = own(family.alternatives, name) ?? [name, "x"];
    const value = evaluate(conversion, { x: evaluate(formula, point) });
    if (name) named.set(parameter, value);
    else unnamed.push(value);
  }
  const numbers = family.parameters.map((name) => named.get(name) ?? unnamed.shift());
  if (numbers.includes(undefined)) return { family: null, numbers: entries(evaluate(text, point)) };
  return { family: family.names[0], numbers: entries(numbers, unnamed) };
}
