// The verdict on a part. It is that of `grade`, or else that the page cannot tell; a test holds it to that.

function judgeMessage(goal, text) {
  const fraction = (written) => [...written.split("/"), 1].slice(0, 2).map(BigInt);
  const ratios = new Map(Object.entries(goal.ratios).map(([word, r]) => [word.toLowerCase(), fraction(r)]));
  const words = text.toLowerCase().split(/(?:\s-\s|[\s,;+&/])+/)
    .map((word) => word.replace(/^["'“”‘’.!()[\]{}]+|["'“”‘’.!()[\]{}]+$/g, ""))
    .filter((word) => word && (ratios.has(word) || word !== "and"));
  if (!words.length || !words.every((word) => ratios.has(word))) throw new Unsure("words");
  if (words.length !== goal.length || new Set(words).size !== goal.length) return wrong("length");
  const [top, bottom] = words.map((word) => ratios.get(word)).reduce(([a, b], [c, d]) => [a * c, b * d]);
  const excess = (bound) => (bound === null ? 0n : top * fraction(bound)[1] - fraction(bound)[0] * bottom);
  return excess(goal.at_least) < 0n || excess(goal.at_most) > 0n ? wrong("weak") : RIGHT;
}

function judgeByKind(part, answers) {
  if (answers.some((text) => text.length > RULES.longest)) throw new Unsure("too long");
  if (part.choices) {
    const chosen = part.choices.find((choice) => choice.letter === answers[0]);
    return chosen.correct ? RIGHT : named(chosen);
  }
  if (part.message) return judgeMessage(part.message, answers[0]);
  const texts = answers.map(tidied);
  if (part.kind === "distribution") return judgeDistribution(part, texts[0]);
  if (!part.blanks.length) return judgeFormula(part, texts[0]);
  return part.kind === "numbers" ? judgeNumbers(part, texts) : judgeNumber(part, texts[0]);
}

// `answers` has the text of each of the part's boxes, or the letter chosen.
function judge(part, answers) {
  if (answers.every((text) => /^[\s–—-]*$/.test(text))) return { status: "blank" };
  try {
    return judgeByKind(part, answers);
  } catch (error) {
    if (!(error instanceof Unsure || error instanceof RangeError)) throw error;
    return { status: "review", note: RULES.notes[error.note] };
  }
}

// The verdict on the last of these parts of one problem, each given with its answers.
function judgeInTurn(typed) {
  const earlier = new Map();
  for (const [part, answers] of typed) {
    earlier.set(part.label, { part, verdict: withFollowThrough(part, judge(part, answers), earlier) });
  }
  return [...earlier.values()].at(-1).verdict;
}
