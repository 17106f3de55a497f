// The words, labels and punctuation round the mathematics, by the patterns that `grade` uses.
const FINDERS = Object.fromEntries(Object.entries(RULES.patterns).map(([name, p]) => [name, new RegExp(p, "i")]));
const everywhere = (name) => new RegExp(RULES.patterns[name], "gi");
const respelt = (text, table) => table.reduce((t, [pattern, by]) => t.replace(new RegExp(pattern, "gi"), by), text);

function tidied(text) {
  const narrow = text.replace(everywhere("full width"), (wide) => wide.normalize("NFKC"));
  return respelt(narrow.replace(everywhere("dash"), "-"), RULES.spellings);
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

function withoutAsides(text) {
  const shorter = text.replace(everywhere("aside"), "");
  return shorter === text ? text : withoutAsides(shorter);
}

// The members of a chain such as `P = 10/109 = 0.092`: those before the answer, and the answer.
function sides(text) {
  const earlier = splitOutsideBrackets(text, "=~");
  const last = earlier.pop() ?? "";
  if (earlier.some((side) => FINDERS.hedge.test(withoutAsides(side)))) throw new Unsure("hedge");
  return [earlier, last];
}

// Whether an earlier side only names what follows it, as `P(k = 3)` and `θ_MAP` do.
function isLabel(side) {
  const [, word = ""] = side.match(/^\\?([A-Za-z]+)/) ?? [];
  const isName = /^\\?\p{L}[\p{L}\p{M} _'\\]*(?:_?\d+|\^2|²)?$/u.test(withoutAsides(side));
  return isName && !/^(?:C|e|.?frac|.?binom)$/.test(word) && !(functionNamed(word) && side !== word);
}

const spellings = (text) => [...new Set([text, ...RULES.numeralReadings.map((reading) => respelt(text, [reading]))])];

// The values of some arithmetic, of which `1,234` has two. A lone letter is no answer.
function numbersIn(text, point = {}) {
  const whole = text.replace(everywhere("ellipsis"), "$1");
  if (/^[([{ ]*\\?\p{L}[\p{L}_]*[)\]} ]*$/u.test(whole) || FINDERS.suffixed.test(whole)) return [];
  const found = spellings(whole).map((one) => attempt(() => evaluate(one, point)));
  if (/[a-z][({].*,|\\binom/i.test(whole) && Number.isFinite(found[0])) return [found[0]];
  return found.filter(Number.isFinite);
}

// An entry's label, which may be empty, and the rest.
function labelled(entry) {
  const patterns = [/^(.+?): (.*)$/, /^(\\?\p{L}[^=]*?) ?= ?(.*)$/u, FINDERS.label];
  const [, label, rest] = patterns.map((pattern) => entry.match(pattern)).find(Boolean) ?? ["", "", entry];
  return [label, rest];
}

function plainLabel(label) {
  const latin = [...label].map((letter) => RULES.greek[letter] ?? letter).join("").toLowerCase().trim();
  return respelt(latin, RULES.labelSpellings).replace(/[₀-₉]/g, (digit) => digit.normalize("NFKC")).trim();
}

function roleNamed(label, roles, synonyms = {}) {
  const word = plainLabel(label).replace(/[ _.]/g, "");
  for (const spelling of [word, word.replace(/1(?=$|\^)/g, "")]) {
    if (roles.includes(spelling)) return spelling;
    for (const [role, labels] of [synonyms, RULES.meanings].flatMap(Object.entries)) {
      if (roles.includes(role) && labels.split(" ").includes(spelling)) return role;
    }
  }
  return null;
}

function contradicts(label, blank) {
  const role = blank.role ?? roleNamed(blank.name, RULES.summaries);
  if (!RULES.summaries.includes(role) || plainLabel(label) === plainLabel(blank.name)) return false;
  const other = roleNamed(label, RULES.summaries);
  return ![null, role].includes(other) && [role, other].sort().join() !== "mean,probability";
}

function unitNamed(word) {
  const singular = word.toLowerCase().replace(FINDERS.plural, "");
  return own(RULES.measures, word.toLowerCase()) ?? own(RULES.measures, singular) ?? singular;
}
