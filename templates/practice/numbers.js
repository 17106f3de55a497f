// Marking one number, or several, as symbayes/grading/numbers.py does.
const RIGHT = { status: "right" };
const wrong = (note) => ({ status: "wrong", note: RULES.notes[note] });
const named = (known) => ({ status: "wrong", note: known.feedback, mistake: known.mistake });

const isNear = (number, target, tolerance) => Math.abs(number - target) <= tolerance + Math.abs(target) * RULES.precision;
const isClose = (a, b, tolerance) => Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b));
const hits = (part, numbers, targets) => numbers.map((n, i) => isNear(n, targets[i], part.tolerance));
const keyOf = (part) => part.blanks.map((blank) => blank.value);
const isRight = (part, place, number) => isNear(number, part.blanks[place].value, part.tolerance);

function judgeValues(part, numbers) {
  const blanks = hits(part, numbers, keyOf(part)).map((hit) => (hit ? "right" : "wrong"));
  if (!blanks.includes("wrong")) return { ...RIGHT, numbers, blanks };
  const distance = (known) => Math.abs(known.values[0] - numbers[0]);
  const [closest] = part.mistakes
    .filter((known) => known.values.length === numbers.length && hits(part, numbers, known.values).every(Boolean))
    .sort((a, b) => distance(a) - distance(b));
  return { ...(closest ? named(closest) : wrong(blanks.includes("right") ? "some" : "")), numbers, blanks };
}

function judgeNumber(part, typed) {
  const [label, rest] = labelled(typed);
  const text = !typed.includes("=") && FINDERS["plain label"].test(label) ? `${label} = ${rest}` : typed;
  const verdict = judgeValues(part, [numberFor(part, 0, text)]);
  const [, last] = sides(text);
  if (verdict.status === "right") {
    return part.quantity === "P" && oddsIn(last, part).length ? { ...verdict, note: RULES.notes.odds } : verdict;
  }
  return !verdict.mistake && isRounded(last, keyOf(part)[0], 1) ? { ...verdict, note: RULES.notes.precision } : verdict;
}

// Each box says what belongs in it, so a label there is not read.
function judgeNumbers(part, texts) {
  if (texts.includes("")) throw new Unsure("count");
  if (texts.some((text) => labelled(text)[0])) throw new Unsure();
  const verdict = judgeValues(part, texts.map((text, place) => numberFor(part, place, text)));
  const sorted = (numbers) => [...numbers].sort((a, b) => a - b);
  const isShuffled = hits(part, sorted(verdict.numbers), sorted(keyOf(part))).every(Boolean);
  if (isShuffled && verdict.status === "wrong" && !verdict.mistake) throw new Unsure("order");
  return verdict;
}

function numberFor(part, place, text) {
  if (/^[^(]*(?:\(.*\)[^(]*)? or (?![^(]*\))/.test(text)) {
    const numbers = text.split(" or ").map((form) => numberFor(part, place, form.replace(/^[, ]+|[, ]+$/g, "")));
    if (!numbers.every((number) => isRight(part, place, number))) throw new Unsure("hedge");
    return numbers.at(-1);
  }
  const [earlier, last] = sides(text);
  if (earlier.length && contradicts(earlier[0], part.blanks[place])) throw new Unsure("labels");
  const units = (earlier.join(" ").match(/[a-z]{3,}s(?![a-z])/g) ?? []).map(unitNamed);
  if (units.some((unit) => own(RULES.measures, unit) && !part.units.includes(unit))) throw new Unsure("unit");
  const number = oneNumber(part, place, last);
  for (const side of earlier.filter((one) => /[\d½⅓⅔¼¾]/.test(one) && !isLabel(one))) {
    const working = oneNumber(part, place, side);
    if (isRight(part, place, working) === isRight(part, place, number)) continue;
    if (isRight(part, place, working) && isRounded(last, working, 0.5) && numbersIn(side).length) return working;
    const leadsOn = FINDERS.decimal.test(side) ? isRounded(last, working, 0.5) : isClose(working, number, RULES.roughly);
    if (isRight(part, place, working) || !leadsOn) throw new Unsure("chain");
  }
  return number;
}

function oneNumber(part, place, text) {
  if (FINDERS.date.test(text)) throw new Unsure();
  const odds = oddsIn(text, part);
  if (odds.length) return givenAsOdds(part, place, odds);
  const [, ...cut] = text.match(FINDERS["cut short"]) ?? [];
  if (cut.length) return continued(part, place, ...cut);
  const numbers = numbersIn(text, part.values);
  if (!numbers.length) return oneNumber(part, place, withoutUnit(part, place, text));
  const number = nearest(part, place, numbers);
  if (isRight(part, place, number)) return number;
  if (/log\b/.test(text)) throw new Unsure(); // Its base may be 10.
  if (part.mistakes.some((known) => isNear(number, known.values[place], part.tolerance))) return number;
  if (FINDERS["day number"].test(text) || FINDERS["dashed odds"].test(text) || !numbersIn(text).length) throw new Unsure();
  const { value } = part.blanks[place];
  if (value > 0 && value <= 1 && !text.includes("%") && isRight(part, place, number / 100)) {
    throw new Unsure("no percent sign");
  }
  if (FINDERS["pointed thousands"].test(text) && isRight(part, place, number * 1000)) throw new Unsure("thousands");
  return number;
}

function nearest(part, place, numbers) {
  const value = Math.abs(part.blanks[place].value);
  const distance = (number) => Math.abs(Math.abs(number) - value) / (Math.abs(number) + value) || 0;
  return [...numbers].sort((a, b) => distance(a) - distance(b))[0];
}

function withoutUnit(part, place, text) {
  const [, currency, number, words] = text.match(FINDERS.unit) ?? [];
  if (!currency && !words) throw new Unsure();
  for (const word of `${currency} ${words}`.match(/[°£€]|\p{L}+/gu) ?? []) {
    const unit = unitNamed(word);
    const joins = RULES.joining.includes(word.toLowerCase()) && word !== words;
    if (FINDERS.scaling.test(unit) || FINDERS.hedge.test(word) || !(joins || part.units.includes(unit))) {
      throw new Unsure(FINDERS.decimal.test(number) ? "unit" : "");
    }
  }
  const isRate = FINDERS["reciprocal unit"].test(words) && !part.units.includes("per");
  const isSquare = FINDERS["squared unit"].test(words) && ["mean", "sd"].includes(part.blanks[place].role);
  if (isRate || isSquare) throw new Unsure("unit");
  return number;
}

function continued(part, place, whole, digits, recurs, percent) {
  const { value } = part.blanks[place];
  const [sign, unit] = [whole.startsWith("-") ? -1 : 1, 10 ** -digits.length / (percent ? 100 : 1)];
  const number = sign * Number(whole.replace("-", "") + digits) * unit;
  const beyond = (sign * (value - number)) / unit;
  const beginsSo = beyond > -1e-6 && beyond < 1 - 1e-6;
  if (beginsSo && unit <= 2.001 * part.tolerance) return value;
  for (let length = 1; length <= digits.length; length += 1) {
    const period = digits.slice(-length);
    const endless = number + (sign * unit * Number(period)) / (10 ** length - 1);
    if ((recurs || digits.endsWith(period + period)) && isRight(part, place, endless)) return endless;
  }
  if (beginsSo && !isRight(part, place, number)) throw new Unsure("cut short");
  return number;
}

function oddsIn(text, part) {
  const [, left, right, way = ""] = text.match(FINDERS.odds) ?? [];
  if (!left) return [];
  const [above, below] = (/against/i.test(way) ? [right, left] : [left, right]).map((side) => numbersIn(side, part.values));
  const odds = above.flatMap((a) => below.filter((b) => a >= 0 && b > 0).map((b) => a / b));
  return /^on$/i.test(way) && odds.some((value) => value > 0 && value < 1) ? odds.map((value) => 1 / value) : odds;
}

function givenAsOdds(part, place, odds) {
  if (["odds", "bayes_factor"].includes(part.quantity)) return nearest(part, place, odds);
  const chance = nearest(part, place, odds.map((value) => value / (1 + value)));
  if (part.quantity === "P" && isRight(part, place, chance)) return chance;
  if (odds.some((value) => isRight(part, place, value))) throw new Unsure("colon");
  if (part.quantity !== "P") throw new Unsure();
  return chance;
}

function isRounded(text, value, units) {
  const [whole, places = "", percent] = text.match(FINDERS.decimal) ?? [];
  if (whole === undefined) return false;
  const unit = 10 ** -(places.length + 2 * percent.length);
  return numbersIn(text).some((n) => unit * 4.999 <= Math.abs(n) && isNear(n, value, units * unit));
}
