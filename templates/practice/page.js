// What the buttons do.
const OPENINGS = {
  right: "Right.",
  wrong: "Not right.",
  follows: "Right method.",
  review: "This page cannot tell.",
  blank: "Give an answer first.",
};
const ADVICE = "Type it more plainly, with brackets, or compare it with the solution.";

function judged(form) {
  const forms = [...form.parentElement.querySelectorAll("form")];
  const answersIn = (one) => new FormData(one).getAll("answer").map((text) => text.trim());
  const upToThis = forms.slice(0, forms.indexOf(form) + 1);
  return judgeInTurn(upToThis.map((one) => [JSON.parse(one.dataset.marking), answersIn(one)]));
}

function showVerdict(form, { status = "", mistake, note = status === "review" ? ADVICE : "" } = {}) {
  const line = form.querySelector(".verdict");
  Object.assign(line.dataset, { status, mistake: mistake ?? "" });
  line.replaceChildren();
  if (!status) return;
  const opening = Object.assign(document.createElement("b"), { textContent: OPENINGS[status] });
  line.append(opening, mistake ? ` Likely mistake: ${mistake}. ` : " ", note);
}

// A spent button stays in place, so that the keyboard's focus is not lost.
function reveal(waiting, count, ...buttons) {
  for (const element of waiting.slice(0, count)) element.hidden = false;
  if (waiting.length <= count) for (const button of buttons) button.ariaDisabled = "true";
}

function setUp(form) {
  const on = (name, act) => form.querySelector(name)?.addEventListener("click", act);
  const hidden = (name) => [...form.querySelectorAll(`${name}[hidden]`)];
  const stepButtons = [...form.querySelectorAll(".solution button")];
  const showSteps = (count) => reveal(hidden(".working [data-step]"), count, ...stepButtons);
  for (const step of form.querySelectorAll(".working > :not(.steps), .working > .steps > .step")) {
    step.hidden = true;
    step.dataset.step = "";
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    showVerdict(form, judged(form));
  });
  form.addEventListener("input", () => showVerdict(form));
  on(".more-hints", (event) => reveal(hidden(".hint"), 1, event.currentTarget));
  on(".first-step", (event) => {
    if (hidden(".solution").length) showSteps(1);
    reveal(hidden(".solution"), 1, event.currentTarget);
    stepButtons[0].focus();
  });
  on(".next-step", () => showSteps(1));
  on(".all-steps", () => showSteps(Infinity));
}

for (const problem of document.querySelectorAll(".problem")) {
  const versions = problem.querySelectorAll(":scope > template");
  let current = 0;
  const show = () => {
    problem.querySelector(".shown").replaceChildren(versions[current].content.cloneNode(true));
    problem.querySelectorAll("form").forEach(setUp);
    problem.querySelector(".which")?.replaceChildren(`${current + 1} of ${versions.length}`);
  };
  problem.querySelector(".another")?.addEventListener("click", () => {
    current = (current + 1) % versions.length;
    show();
    problem.querySelector("h2").focus();
  });
  show();
}
