// Marking a formula or a named distribution, as formulas.py and distributions.py do in symbayes/grading.

// A formula is a function that gives its numbers at a point.
const formulaOf = (text) => (point) => entries(evaluate(text, point));
const keyFamily = (text) => text.match(/^(\w+)\((.*)\)$/)?.slice(1) ?? [];

function keyFormula(part, text) {
  const plain = text.replace(/, \(i, 1, \w+\)/g, "").replace(/Sum\(/g, "sum(").replace(/Product\(/g, "prod(");
  if (part.kind !== "distribution") return formulaOf(plain);
  const [family, inside] = keyFamily(plain);
  return family === keyFamily(part.answer)[0] ? formulaOf(`[${inside}]`) : () => [NaN];
}

function typedFormula(part, text) {
  const spelling = spellings(text).find((one) => Number.isFinite(attempt(() => evaluate(one, part.points[0]))));
  if (spelling === undefined) throw new Unsure();
  return formulaOf(spelling);
}

// At each point where both are defined, whether they are equal.
function agreement(first, second, points, tolerance) {
  return points
    .map((point) => [first, second].map((formula) => attempt(() => formula(point))))
    .filter((pair) => pair.every((numbers) => numbers?.every(Number.isFinite)))
    .map(([a, b]) => a.length === b.length && a.every((n, i) => isClose(n, b[i], tolerance)));
}

const allHold = (tests) => tests.length >= RULES.fewest && tests.every(Boolean);

function differsByConstant(part, answer, right) {
  const apart = ["likelihood", "posterior"].includes(part.quantity) ? OPERATORS["/"] : OPERATORS["-"];
  const gap = (point) => apart(answer(point)[0], right(point)[0]);
  const gaps = part.moved.map((moved, i) => [part.points[i], moved].map((point) => attempt(() => gap(point))));
  return allHold(gaps.filter((pair) => pair.every(Number.isFinite)).map(([a, b]) => isClose(a, b, RULES.same)));
}

function compared(part, answer) {
  const right = keyFormula(part, part.answer);
  const isSame = (other) => allHold(agreement(answer, other, part.points, RULES.same));
  if (isSame(right)) return { ...RIGHT, formula: answer };
  const needed = Object.fromEntries(Object.entries(part.points[0]).filter(([name]) => !part.idle.includes(name)));
  if (!attempt(() => answer(needed))) throw new Unsure("symbols");
  const known = part.mistakes.find((one) => one.answer && isSame(keyFormula(part, one.answer)));
  if (known) return { ...named(known), formula: answer };
  const rough = agreement(answer, right, part.points, RULES.nearly);
  if (rough.length < part.points.length) throw new Unsure();
  if (rough.filter(Boolean).length >= RULES.fewest) throw new Unsure("almost");
  if (part.kind === "formula" && differsByConstant(part, answer, right)) throw new Unsure("constant");
  return { ...wrong(), formula: answer };
}

// The verdict on a chain's last side, which the others must share.
function agreed(verdicts) {
  if (verdicts.some(({ status }) => status !== verdicts[0].status)) throw new Unsure("chain");
  return verdicts.at(-1);
}

function judgeFormula(part, text) {
  if (!part.points.length) throw new Unsure("no comparison");
  const [earlier, last] = sides(text);
  const isProduct = (side) => !/^\\?(\p{L}|[a-z]{3,})$/u.test(side) && attempt(() => typedFormula(part, side));
  const formulas = earlier.filter((side) => !isLabel(side) || isProduct(side));
  return agreed([...formulas, last].map((side) => compared(part, typedFormula(part, side))));
}

const familyNamed = (word) => own(RULES.familyNames, word.replace(/[-_ .]/g, "").toLowerCase());

function judgeDistribution(part, text) {
  const all = splitOutsideBrackets(text, "=~");
  const from = (start) => all.slice(start).join(" = ");
  const start = [0, 1].find((at) => familyNamed(from(at).replace(/^an? /, "").split(/[\s,:]/)[0]));
  const plain = start === undefined ? [text] : [...all.slice(0, start), respelt(from(start), RULES.familySpellings)];
  const [earlier, last] = sides(plain.join(" = "));
  const distributions = earlier.filter((side) => familyNamed(respelt(side, RULES.familySpellings).split("(")[0]));
  return agreed([...distributions, last].map((side) => judgeFamily(part, side)));
}

function judgeFamily(part, text) {
  const [wanted] = keyFamily(part.answer);
  const [, word = "", inside] = respelt(text.replace(/^\\+/, ""), RULES.familySpellings).match(FINDERS.distribution) ?? [];
  const name = familyNamed(word);
  if (!own(RULES.families, wanted) || !(part.blanks.length || part.points.length)) throw new Unsure("no comparison");
  if (!own(RULES.families, name) || /^[^([{]*[)\]}]/.test(inside)) throw new Unsure("no family");
  const typed = argumentsOf(RULES.families[name], inside);
  const given = name === wanted ? typed : asFamily(wanted, name, typed);
  if (!given) return wrong("family");
  const verdict = judgeArguments(part, given);
  if (verdict.status === "right" || verdict.mistake) return verdict;
  const { parameters, alternatives } = RULES.families[wanted];
  for (const [parameter, conversion] of Object.values(alternatives)) {
    const others = given.map((one, at) => (parameters[at] === parameter ? { ...one, conversion } : one));
    if (attempt(() => judgeArguments(part, others))?.status === "right") throw new Unsure("parameters");
  }
  return verdict;
}

// In the family's order, each with the `conversion` to its own parameter if it is another one.
function argumentsOf({ parameters, alternatives, synonyms, takesVector }, text) {
  if (takesVector) {
    const items = splitOutsideBrackets(text.replace(/^[([](.*)[)\]]$/, "$1"), text.includes(";") ? ";" : ",");
    return items.map((item) => ({ text: item }));
  }
  const ways = [[text, ";"], [text.replaceAll(", ", ";"), ";"], [text, ",;"]];
  const items = ways.map((way) => splitOutsideBrackets(...way)).find((split) => split.length === parameters.length);
  if (!items) throw new Unsure("count");
  const [byName, unnamed] = [new Map(), []];
  for (const [label, rest] of items.map(labelled)) {
    const role = label && roleNamed(label, [...parameters, ...Object.keys(alternatives)], synonyms);
    const [parameter, conversion] = own(alternatives, role) ?? [role];
    const isOddLabel = label ? !role || !isLabel(label.replace(/[\d₀-₉^{}²]/g, "")) : /^[^\d.(-].*=/.test(rest);
    if (isOddLabel || /\{[^}]*$/.test(label)) throw new Unsure("labels");
    if (label) byName.set(parameter, { text: rest, conversion });
    else unnamed.push({ text: rest });
  }
  if (byName.size + unnamed.length !== parameters.length) throw new Unsure("labels");
  return parameters.map((name) => byName.get(name) ?? unnamed.shift());
}

function asFamily(wanted, name, given) {
  const isFixed = (item) => /\d/.test(item);
  for (const [[one, ...pattern], [other, ...result]] of RULES.specialCases.flatMap(([a, b]) => [[a, b], [b, a]])) {
    if (one !== name || other !== wanted || pattern.length !== given.length) continue;
    const numbers = given.map(({ text }) => numbersIn(text)[0]);
    if (pattern.some((item, at) => isFixed(item) && numbers[at] === undefined)) throw new Unsure();
    if (pattern.every((item, at) => !isFixed(item) || numbers[at] === Number(item))) {
      return result.map((item) => (isFixed(item) ? { text: item } : given[pattern.indexOf(item)]));
    }
  }
  return null;
}

function judgeArguments(part, given) {
  if (!part.blanks.length) {
    const formulas = given.map(({ text }) => typedFormula(part, sides(text)[1]));
    const converted = (point, at) => evaluate(given[at].conversion ?? "x", { x: formulas[at](point)[0] });
    return compared(part, (point) => given.map((_, at) => converted(point, at)));
  }
  if (given.length !== part.blanks.length) throw new Unsure("count");
  return judgeValues(part, given.map((argument, place) => parameterValue(part, place, argument)));
}

// Another parameter counts as right if it is rightly rounded.
function parameterValue(part, place, argument) {
  const [, root] = (!argument.conversion && tidied(argument.text).match(FINDERS.square)) || [];
  const [text, conversion] = root ? [root, "x^2"] : [tidied(argument.text), argument.conversion];
  if (!conversion) return numberFor(part, place, text);
  const [given] = numbersIn(sides(text)[1], part.values);
  if (!(given > 0) || /[1-9],\d{3}/.test(text)) throw new Unsure();
  const { value } = part.blanks[place];
  const convert = (x) => evaluate(conversion, { x });
  const reaches = (margin) => (convert(given - margin) - value) * (convert(given + margin) - value) <= 0;
  if (isRight(part, place, convert(given))) return convert(given);
  if (reaches(Math.min(part.tolerance, given / RULES.smallestShare))) return value;
  if (part.tolerance < given && reaches(part.tolerance)) throw new Unsure("almost");
  return convert(given);
}
