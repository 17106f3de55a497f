// Follow-through, as symbayes/grading/following.py gives it.
const BEST_FIRST = ["right", "follows", "review", "wrong"];
const ranked = (statuses) => BEST_FIRST.filter((status) => statuses.includes(status));

// `earlier` has each earlier part of the problem, with its verdict, by label.
function withFollowThrough(part, verdict, earlier) {
  if (verdict.status !== "wrong" || !verdict.numbers) return verdict;
  const blanks = [...verdict.blanks];
  verdict.blanks.forEach((status, place) => {
    if (status !== "wrong") return;
    const answers = new Map([...earlier, [part.label, { part, verdict: { ...verdict, blanks: [...blanks] } }]]);
    const links = part.follow_through.filter((link) => link.blank === place);
    [blanks[place]] = ranked(["wrong", ...links.flatMap((link) => outcomes(link, part, verdict, place, answers))]);
  });
  const worst = ranked(blanks).at(-1);
  const changed = (status, note) => ({ ...verdict, status, blanks, note: RULES.notes[note], mistake: null });
  if (worst === "review" || (blanks.includes("review") && part.kind === "numbers")) return changed("review", "may follow");
  if (worst !== "wrong") return changed(worst, worst === "right" ? "rounded" : "follows");
  const isPartly = part.kind === "numbers" && !verdict.mistake && blanks.includes("follows");
  return isPartly ? changed("wrong", "some follow") : { ...verdict, blanks };
}

function outcomes(link, part, verdict, place, answers) {
  const sources = [link.from, ...link.also].map((label) => answers.get(label));
  const given = verdict.numbers[place];
  const isCarried = !verdict.mistake || sources.some(({ verdict: { mistake, status } }) => mistake || status === "follows");
  const isUnknown = ({ verdict: { status } }) => status === "review" || (!link.formula && /wrong|follows/.test(status));
  const found = sources.some(isUnknown) ? ["review"] : [];
  if (link.maximize) {
    return peaksAt(sources[0], link.maximize, part, place, given) ? [isCarried ? "follows" : "review"] : found;
  }
  const extended = (rows, source) => rows.flatMap((row) => carried(source, part).map((more) => [...row, ...more]));
  for (const choice of link.formula ? sources.reduce(extended, [[]]).slice(0, RULES.combinations) : []) {
    const status = outcome(link, part, place, given, choice);
    if (status) found.push(isCarried || sources[0].part === part ? status : "review");
  }
  return found;
}

// The key's numbers, and the student's as typed, as rounded, and as they were before rounding.
function carried({ part, verdict }, later) {
  if (!part.blanks.length) {
    const valueOf = (formula) => formula && attempt(() => formula(later.values)[0]);
    const [right, given] = [keyFormula(part, part.answer), verdict.formula].map(valueOf);
    if (![right, given].every(Number.isFinite)) return [];
    const blank = part.quantity === "P" ? { value: right, low: 0, high: 1 } : { value: right, low: null, high: null };
    return [given, right].map((number) => [{ number, blank, isRight: isClose(number, right, RULES.same), part }]);
  }
  const rowOf = (numbers, areRight) => numbers.map((number, at) => ({ number, blank: part.blanks[at], isRight: areRight[at], part }));
  const key = rowOf(keyOf(part), part.blanks.map(() => true));
  if (!verdict.numbers) return [key];
  const areRight = verdict.blanks.map((status) => status === "right");
  const shortened = verdict.numbers.map((n, at) => (areRight[at] ? Number(keyOf(part)[at].toFixed(part.decimals)) : n));
  const unrounded = part.mistakes.filter((known) => known.mistake === verdict.mistake).map((known) => known.values);
  return [key, ...[verdict.numbers, shortened, ...unrounded].map((numbers) => rowOf(numbers, areRight))];
}

function outcome(link, part, place, given, choice) {
  const point = Object.fromEntries(choice.map(({ number }, at) => [`earlier_${at + 1}`, number]));
  const result = attempt(() => evaluate(link.formula, point));
  if (result === null) return "review";
  if (!Number.isFinite(result) || !isNear(given, result, part.tolerance)) return null;
  const used = [...new Set(link.formula.match(/(?<=earlier_)\d+/g))].map((number) => choice[number - 1]);
  if (used.every((one) => one.isRight)) return "right";
  const isEven = link.nonzero.some((formula) => !(Math.abs(evaluate(formula, point)) > RULES.same));
  return isEven || isTrivial(used, result, part, place) ? null : "follows";
}

function isTrivial(used, result, part, place) {
  const blank = part.blanks[place];
  const mistaken = used.filter((one) => !one.isRight);
  const near = (a, b) => isNear(a, b, part.tolerance);
  if (!mistaken.every((one) => isPossible(one.number, one.blank, one.part))) return true;
  if (!isPossible(result, blank, part) || near(result, 0) || near(result, 1)) return true;
  if (mistaken.some((one) => near(result, one.number) && !near(blank.value, one.blank.value))) return true;
  const varies = (value) => used.some((one) => value(one) !== value(used[0]));
  return !varies((one) => one.number) && varies((one) => one.blank.value);
}

function isPossible(number, { low, high }, part) {
  if ((low !== null && number <= low) || (high !== null && number >= high)) return false;
  return part.kind === "distribution" || (number !== 0 && number !== 1);
}

function peaksAt(source, name, part, place, given) {
  const { formula } = source.verdict;
  if (!formula || !isPossible(given, part.blanks[place], part) || given === 0.5) return false;
  const at = (step) => ({ ...source.part.values, [name]: given + step * part.tolerance });
  const height = (step) => attempt(() => formula(at(step))[0]) ?? NaN;
  return height(-1.001) < height(-1) && height(1.001) < height(1);
}
