// The verdict on a typed answer. It follows symbayes/grading, and a test holds the two together.
const FINDERS = Object.fromEntries(Object.entries(RULES.patterns).map(([name, p]) => [name, new RegExp(p, "i")]));
const RIGHT = { status: "right" };
const wrong = (note) => ({ status: "wrong", note: RULES.notes[note] });
const review = (note) => ({ status: "review", note: RULES.notes[note] });
const named = (known) => ({ status: "wrong", note: known.feedback, mistake: known.mistake });

const tidied = (text) => RULES.spellings.reduce((t, [p, by]) => t.replace(new RegExp(p, "gi"), by), text);
const sides = (text) => splitOutsideBrackets(text, "=~∼");

function spellings(text) {
  const joined = text.replace(new RegExp(RULES.patterns.thousands, "g"), (digits) => digits.replace(/\D/g, ""));
  return [...new Set([text, text.replace(/(\d)[,·](?=\d)/g, "$1."), joined])];
}

function attempt(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unreadable || error instanceof RangeError) return null;
    throw error;
  }
}

const values = (text = "") => spellings(text).map((one) => attempt(() => evaluate(one))).filter(Number.isFinite);

function odds(text) {
  const [, left, right, way = ""] = text.match(FINDERS.odds) ?? [];
  const [first, second] = way.toLowerCase() === "against" ? [right, left] : [left, right];
  return values(first).flatMap((a) => values(second).filter((b) => a >= 0 && b > 0).map((b) => a / b));
}

const isNear = (number, target, tolerance) => Math.abs(number - target) <= tolerance + Math.abs(target) * 1e-14;
const hits = (part, readings, targets) => readings.map((all, i) => all.some((n) => isNear(n, targets[i], part.tolerance)));
const keyOf = (part) => part.blanks.map((blank) => blank.value);
const isRight = (part, readings) => hits(part, readings, keyOf(part)).every(Boolean);

function judgeReadings(part, readings) {
  const numbers = readings.map((all) => all[0]);
  if (isRight(part, readings)) return { ...RIGHT, numbers };
  const distance = (known) => Math.abs(known.values[0] - numbers[0]);
  const [nearest] = part.mistakes
    .filter((known) => known.values.length === readings.length && hits(part, readings, known.values).every(Boolean))
    .sort((a, b) => distance(a) - distance(b));
  const some = hits(part, readings, keyOf(part)).some(Boolean);
  return { ...(nearest ? named(nearest) : wrong(some ? "some" : "")), numbers };
}

function isRounded(text, value, units) {
  const [whole, places = "", percent] = text.match(FINDERS.decimal) ?? [];
  if (whole === undefined) return false;
  const unit = 10 ** -(places.length + 2 * percent.length);
  return values(text).some((n) => unit * 5 <= Math.abs(n) && isNear(n, value, units * unit));
}

function givenAsOdds(part, ratios) {
  if (["odds", "bayes_factor"].includes(part.quantity)) return judgeReadings(part, [ratios]);
  const chances = ratios.map((ratio) => ratio / (1 + ratio));
  if (part.quantity === "P" && isRight(part, [chances])) {
    return { ...RIGHT, note: RULES.notes.odds, numbers: [chances[0]] };
  }
  if (isRight(part, [ratios])) return review("colon");
  return part.quantity === "P" ? judgeReadings(part, [chances]) : review("unreadable");
}

function withUnit(part, text) {
  const numbers = values(text.match(FINDERS.unit)?.[1]);
  if (!numbers.length) return review("unreadable");
  const verdict = judgeReadings(part, [numbers]);
  return verdict.status === "right" || verdict.mistake ? verdict : review("unit");
}

function oneNumber(part, text) {
  const [ratios, numbers, [value]] = [odds(text), values(text), keyOf(part)];
  if (ratios.length) return givenAsOdds(part, ratios);
  if (FINDERS.date.test(text)) return review("unreadable");
  if (!numbers.length) return withUnit(part, text);
  const verdict = judgeReadings(part, [numbers]);
  if (verdict.status === "right" || verdict.mistake) return verdict;
  if (value > 0 && value <= 1 && !text.includes("%") && isRight(part, [numbers.map((n) => n / 100)])) {
    return review("no percent sign");
  }
  if (FINDERS["pointed thousands"].test(text) && isRight(part, [[numbers[0] * 1000]])) return review("thousands");
  return isRounded(text, value, 1) ? { ...verdict, note: RULES.notes.precision } : verdict;
}

function judgeNumber(part, text) {
  const earlier = sides(text);
  const last = earlier.pop() ?? "";
  const verdict = oneNumber(part, last);
  if (verdict.status === "right" || earlier.every((side) => oneNumber(part, side).status !== "right")) return verdict;
  return isRounded(last, keyOf(part)[0], 0.5) ? RIGHT : review("chain");
}

function judgeNumbers(part, texts) {
  const readings = texts.map((text) => values(sides(text).pop()));
  if (readings.some((all) => !all.length)) return review(texts.includes("") ? "count" : "unreadable");
  const verdict = judgeReadings(part, readings);
  const bySize = [...readings].sort((a, b) => a[0] - b[0]);
  const shuffled = hits(part, bySize, keyOf(part).sort((a, b) => a - b)).every(Boolean);
  return shuffled && verdict.status === "wrong" && !verdict.mistake ? review("order") : verdict;
}

function judgeDistribution(part, text) {
  for (const spelling of spellings(sides(text).pop() ?? "")) {
    const answer = attempt(() => read(spelling));
    if (!answer?.family) continue;
    if (answer.family !== read(part.answer).family) return wrong("family");
    if (answer.numbers.length === part.blanks.length) return judgeReadings(part, answer.numbers.map((n) => [n]));
  }
  return review("no family");
}

const isClose = (a, b, tolerance) => Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b));

// At each point where both are defined, whether they are equal.
function agreement(first, second, points, tolerance) {
  return points
    .map((point) => [first, second].map((text) => attempt(() => read(text, point))))
    .filter((pair) => pair.every((one) => one?.numbers.every(Number.isFinite)))
    .map(([a, b]) => a.family === b.family && a.numbers.length === b.numbers.length
      && a.numbers.every((n, i) => isClose(n, b.numbers[i], tolerance)));
}

const allHold = (tests) => tests.length >= RULES.fewest && tests.every(Boolean);

function differsByConstant(part, answer) {
  const apart = ["likelihood", "posterior"].includes(part.quantity) ? OPERATORS["/"] : OPERATORS["-"];
  const gap = (point) => apart(evaluate(answer, point), evaluate(part.answer, point));
  const gaps = part.moved.map((moved, i) => [part.points[i], moved].map((point) => attempt(() => gap(point))));
  return allHold(gaps.filter((pair) => pair.every(Number.isFinite)).map(([a, b]) => isClose(a, b, RULES.same)));
}

function judgeFormula(part, text) {
  const [point] = part.points;
  if (!point) return review("no comparison");
  const wantsFamily = part.kind === "distribution";
  const last = (sides(text).pop() ?? "").replace(/[Σ∑] ?(\w+)/g, "sum($1)");
  const answer = spellings(last).find((one) => attempt(() => Boolean(read(one, point).family)) === wantsFamily);
  if (answer === undefined) {
    try {
      read(last, point);
    } catch (error) {
      if (error instanceof UnknownName) return review("symbols");
    }
    return review(wantsFamily ? "no family" : "unreadable");
  }
  const isSame = (other) => allHold(agreement(answer, other, part.points, RULES.same));
  if (isSame(part.answer)) return RIGHT;
  const known = part.mistakes.find((one) => one.answer && isSame(one.answer));
  if (known) return named(known);
  const rough = agreement(answer, part.answer, part.points, RULES.nearly);
  if (!rough.length) return review("unreadable");
  if (rough.filter(Boolean).length >= RULES.fewest || rough.every(Boolean)) return review("almost");
  return differsByConstant(part, answer) ? review("constant") : wrong();
}

function judgeMessage(goal, text) {
  const fraction = (written) => [...written.split("/"), 1].slice(0, 2).map(BigInt);
  const ratios = new Map(Object.entries(goal.ratios).map(([word, r]) => [word.toLowerCase(), fraction(r)]));
  const words = text.toLowerCase().split(/(?:\s-\s|[\s,;+&/])+/)
    .map((word) => word.replace(/^["'“”‘’.!?()[\]{}]+|["'“”‘’.!?()[\]{}]+$/g, ""))
    .filter((word) => word && (ratios.has(word) || word !== "and"));
  if (!words.length || !words.every((word) => ratios.has(word))) return review("words");
  if (words.length !== goal.length || new Set(words).size !== goal.length) return wrong("length");
  const [top, bottom] = words.map((word) => ratios.get(word)).reduce(([a, b], [c, d]) => [a * c, b * d]);
  const excess = (bound) => (bound === null ? 0n : top * fraction(bound)[1] - fraction(bound)[0] * bottom);
  return excess(goal.at_least) < 0n || excess(goal.at_most) > 0n ? wrong("weak") : RIGHT;
}

// `answers` has the text of each of the part's boxes, or the letter chosen.
function judge(part, answers) {
  if (answers.every((text) => /^[\s–—-]*$/.test(text))) return { status: "blank" };
  if (answers.some((text) => text.length > RULES.longest)) return review("too long");
  if (part.choices) {
    const chosen = part.choices.find((choice) => choice.letter === answers[0]);
    return chosen.correct ? RIGHT : named(chosen);
  }
  if (part.message) return judgeMessage(part.message, answers[0]);
  const texts = answers.map(tidied);
  if (!part.blanks.length) return judgeFormula(part, texts[0]);
  if (part.kind === "distribution") return judgeDistribution(part, texts[0]);
  return part.kind === "numbers" ? judgeNumbers(part, texts) : judgeNumber(part, texts[0]);
}

// `earlier(label)` gives an earlier part of the problem, with the verdict on what is typed there.
function withFollowThrough(part, verdict, earlier) {
  if (verdict.status !== "wrong" || !verdict.numbers) return verdict;
  const follows = part.follow_through.some((link) => {
    const before = earlier(link.from);
    const unrounded = before.part.mistakes.filter((known) => known.mistake === before.verdict.mistake);
    const own = before.verdict.numbers?.some(Boolean) && before.verdict.numbers;
    return [own, ...unrounded.map((known) => known.values)].filter(Boolean).some((numbers) => {
      const point = Object.fromEntries(numbers.map((n, i) => [`earlier_${i + 1}`, n]));
      const targets = entries(attempt(() => evaluate(link.formula, point)) ?? []);
      return hits(part, verdict.numbers.map((n) => [n]), targets).every(Boolean);
    });
  });
  return follows ? { ...verdict, status: "follows", note: RULES.notes.follows, mistake: null } : verdict;
}
