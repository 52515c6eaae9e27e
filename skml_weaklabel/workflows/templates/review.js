"use strict";
const byId = (id) => document.getElementById(id);
const { fingerprint, header, questions, answersFile } = JSON.parse(byId("review").textContent);
// Local files may all share one storage, so each review has its own entry.
const storageKey = "skml-weaklabel-review-" + fingerprint;
const KEYS = { y: "yes", n: "no", s: "skip", u: "undo" };

// What the person did, in order: "yes", "no", "skip", or "again" to return to the skipped ones.
let steps = [];
let isStored = true;
let savedText = answersText();

function replay() {
  const answers = questions.map(() => null);
  let waiting = [...questions.keys()];
  let last = null;
  for (const step of steps) {
    if (step === "again") {
      waiting = [...answers.keys()].filter((index) => answers[index] === "skip");
      for (const index of waiting) answers[index] = null;
      last = null;
    } else {
      last = waiting.shift();
      answers[last] = step;
    }
  }
  return { answers, current: questions[waiting[0]], last };
}

function restore() {
  if (!isStored) return;
  try {
    steps = JSON.parse(localStorage.getItem(storageKey)) ?? steps;
  } catch {
    isStored = false;
  }
}

function store() {
  try {
    localStorage.setItem(storageKey, JSON.stringify(steps));
    isStored = true;
  } catch {
    isStored = false;
  }
}

function act(step) {
  if (byId(step).disabled) return;
  if (step === "undo") steps.pop();
  else steps.push(step);
  store();
  show();
}

// Questions without an answer are saved too, since they show whether a sample has gaps.
function answersText() {
  const lines = replay().answers.map((answer, index) =>
    questions[index].line + (answer === "yes" || answer === "no" ? answer : "") + "\r\n");
  return header + lines.join("");
}

function save() {
  savedText = answersText();
  const link = document.createElement("a");
  // The byte order mark tells a spreadsheet that the file is UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", savedText], { type: "text/csv" }));
  link.download = answersFile;
  link.click();
  byId("last").textContent = `Look for ${answersFile} in your downloads.`;
}

function element(kind, className, text) {
  return Object.assign(document.createElement(kind), { className, textContent: text });
}

function usersText(kind, className, text) {
  return Object.assign(element(kind, className, text), { dir: "auto" });
}

function showQuestion({ label, fields, details, tags, reason, name }) {
  byId("label").textContent = label;
  byId("details").replaceChildren(element("li", "", `Row ${name}`),
    ...details.map(([column, text]) => element("li", "", `${column}: ${text}`)));
  byId("fields").replaceChildren(...fields.flatMap(([column, text]) =>
    [element("h3", "quiet", column), usersText("p", "text", text)]));
  const items = tags.map((tag) => usersText("li", "tag", tag));
  byId("tags").replaceChildren(...(items.length ? items : [element("li", "", "None")]));
  byId("reason").textContent = reason;
  byId("why").hidden = !reason;
  byId("row").scrollTop = 0;
}

function show() {
  const { answers, current, last } = replay();
  const [yes, no, skipped] = ["yes", "no", "skip"].map((kind) =>
    answers.filter((answer) => answer === kind).length);
  const viewChanges = byId(current ? "asking" : "end").hidden;
  byId("asking").hidden = !current;
  byId("end").hidden = Boolean(current);
  if (current) showQuestion(current);
  if (viewChanges) byId(current ? "row" : "end").focus({ focusVisible: false });

  byId("count").textContent =
    `${yes + no} of ${questions.length} answered` + (skipped ? `, ${skipped} skipped` : "");
  Object.assign(byId("progress"), { max: questions.length || 1, value: yes + no + skipped });
  byId("end-title").textContent =
    questions.length ? "That was the last question" : "There is nothing to ask";
  byId("tally").textContent = `${yes} yes, ${no} no, ${skipped} skipped`;
  byId("last").textContent =
    last === null ? "" : `Last answer: ${answers[last]}, for ${questions[last].label}`;
  for (const id of ["yes", "no", "skip"]) byId(id).disabled = !current;
  byId("undo").disabled = !steps.length;
  byId("save").disabled = byId("save-all").hidden = byId("next-step").hidden = yes + no === 0;
  byId("again").hidden = !skipped;
  byId("no-storage").hidden = isStored;
}

for (const step of ["yes", "no", "skip", "undo", "again"]) byId(step).onclick = () => act(step);
byId("save").onclick = byId("save-all").onclick = save;

addEventListener("keydown", (event) => {
  // A key held down would answer questions that nobody has read.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // On a keyboard without Latin letters, go by where the key is.
  const letter = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  const step = KEYS[letter.toLowerCase()];
  if (step) act(step);
});

// The same review in another tab would otherwise write over this one's answers.
addEventListener("storage", (event) => {
  if (event.key !== storageKey) return;
  restore();
  show();
});

addEventListener("beforeunload", (event) => {
  if (!isStored && answersText() !== savedText) event.preventDefault();
});

restore();
// Trying now gives the warning before the first answer.
store();
show();
