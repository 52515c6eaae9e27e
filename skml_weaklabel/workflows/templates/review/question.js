// The three ways to ask: a whole row, one tag of a row, and one tag down a list of rows.
// A sheet is what is on the screen: its `kind`, its `questions`, and each one's `ticks` so far.
const FEWEST_IN_A_LIST = 4;

// The ticks of each question that is not answered yet, for when the person comes back to it.
const drafts = new Map();
const subjectOf = ({ row, tag }) => JSON.stringify([row, tag]);

function sheetOf(questions, isList = false) {
  const kind = isList ? "list" : questions[0].tag === null ? "whole-row" : "single";
  const ticks = questions.map(
    (question) => new Set(drafts.get(subjectOf(question)) ?? question.ticked),
  );
  return { kind, questions, ticks };
}

function isChanged({ ticked }, ticks) {
  return ticks.size !== ticked.length || ticked.some((tag) => !ticks.has(tag));
}

function keepDrafts({ questions, ticks }) {
  questions.forEach((question, at) =>
    isChanged(question, ticks[at])
      ? drafts.set(subjectOf(question), ticks[at])
      : drafts.delete(subjectOf(question)),
  );
}

function answersOf({ questions, ticks }) {
  return questions.map(({ tag }, at) => (tag === null ? [...ticks[at]] : ticks[at].has(tag)));
}

// A tag brings its parents, and goes with any of them.
function setTick(ticks, tag, isOn) {
  if (isOn) for (const each of [tag, ...tags.ancestors(tag)]) ticks.add(each);
  else
    for (const each of ticks) if ([each, ...tags.ancestors(each)].includes(tag)) ticks.delete(each);
}

const tickBoxes = () => [...byId("asking").querySelectorAll("input[type=checkbox]")];

function tickBox(ticks, tag, digit) {
  const box = element("input", { type: "checkbox", digit, isTicked: () => ticks.has(tag) });
  box.onchange = () => {
    setTick(ticks, tag, box.checked);
    showTicks();
  };
  return [box, ...(digit ? [element("kbd", { ariaHidden: "true" }, digit)] : [])];
}

function showTicks() {
  for (const box of tickBoxes()) {
    box.checked = box.isTicked();
    box.closest(".choice, .line").classList.toggle("ticked", box.checked);
  }
}

function showChoices({ questions: [question], ticks: [ticks] }) {
  const { card, choices, suggested } = question;
  // A handful of tags are quicker to tick than to find.
  for (const tag of [
    ...(tags.searchKeys.size <= DIGITS.length ? tags.searchKeys.keys() : []),
    ...ticks,
  ]) {
    if (!choices.some((choice) => choice.tag === tag)) choices.push({ tag, words: [] });
  }
  const groupOf = (tag) =>
    card.tags.includes(tag) ? "Recorded" : suggested.includes(tag) ? "Suggested" : "Other";
  // Where the digits do not suffice, the suggestions get them, since most clicks go there.
  const digits = tags.freeDigits();
  const withoutDigit = Math.min(
    Math.max(card.tags.length + suggested.length - digits.length, 0),
    card.tags.length,
  );
  const items = choices.flatMap((choice, place) => {
    const group = groupOf(choice.tag);
    const isNew = !tags.searchKeys.has(choice.tag);
    const item = element(
      "div",
      { className: `choice ${group.toLowerCase()}` },
      element(
        "label",
        {},
        tickBox(ticks, choice.tag, digits[place - withoutDigit]),
        element("span", {}, element("bdi", {}, choice.tag), meaningOf(choice.tag)),
        isNew ? quiet("new") : [],
      ),
      wordsButton(choice),
    );
    item.onpointerenter = () => pointAt(choice.tag);
    item.onpointerleave = () => pointAt(null);
    const beginsGroup = !place || group !== groupOf(choices[place - 1].tag);
    return beginsGroup ? [element("h3", { className: "quiet" }, group), item] : [item];
  });
  byId("options").replaceChildren(
    ...(items.length ? items : [quiet("No tag is recorded or suggested.")]),
  );
  byId("options").className = "";
  if (hasMoreBelow(byId("options"))) byId("options").className = "crowded";
  showTicks();
}

function showWholeRow(sheet) {
  const [{ card, choices }] = sheet.questions;
  byId("question").replaceChildren("Tick every tag that applies");
  // A phone has no room for that heading.
  byId("last").textContent ||= "Tick all that applies, suggested or not.";
  byId("rows").replaceChildren(wholeRow(card, choices));
  showChoices(sheet);
}

function showSingle({ questions: [{ tag, card, choices, reason }] }) {
  byId("question").replaceChildren("Does ", tagChip(tag), " apply?", ...meaningOf(tag));
  byId("rows").replaceChildren(wholeRow(card, choices));
  const part = (heading, content) => [element("h3", { className: "quiet" }, heading), content];
  byId("options").replaceChildren(
    ...[wordsButton(choices[0])].flat(),
    ...part("Recorded tags", tagList(card.tags)),
    ...(reason ? part("Why we ask", element("p", { id: "reason", dir: "auto" }, reason)) : []),
  );
}

function tickAll() {
  const wanted = tickBoxes().some((box) => !box.checked);
  for (const box of tickBoxes()) if (box.checked !== wanted) box.click();
  releaseFocus();
}

function showList({ questions, ticks }) {
  byId("question").replaceChildren(
    "Tick the rows to which ",
    tagChip(questions[0].tag),
    " applies",
    ...meaningOf(questions[0].tag),
  );
  const lines = questions.map(({ tag, card, choices }, place) => {
    const about = element("div", { className: "about" }, rowName(card), tagList(card.tags));
    const rest = element("details", {}, element("summary", {}, "The whole row"));
    rest.addEventListener("toggle", () => rest.append(wholeRow(card, choices)), { once: true });
    return element(
      "li",
      { className: "line" },
      element(
        "label",
        {},
        tickBox(ticks[place], tag, DIGITS[place]),
        element("div", {}, excerpts(card, choices), about),
      ),
      showsAllOf(card) ? [] : rest,
    );
  });
  byId("rows").replaceChildren(element("ol", {}, lines));
  // The rows that do not fit wait for the next list, so that one Enter is enough.
  while (lines.length > FEWEST_IN_A_LIST && hasMoreBelow(byId("reading"))) {
    lines.pop().remove();
    questions.pop();
    ticks.pop();
  }
  const all = element(
    "button",
    { id: "tick-all", onclick: tickAll },
    "Tick all, or none",
    element("kbd", {}, "0"),
  );
  byId("options").replaceChildren(quiet("Each row that is left unticked gets a no."), all);
  showTicks();
}

const HINTS = {
  "whole-row": "1\u20139 tick \u00b7 type to find a tag \u00b7 \u2191\u2193 scroll",
  single: "\u2191\u2193 scroll",
  list: "1\u20139 tick \u00b7 \u2191\u2193 scroll",
};

function showSheet(sheet) {
  const { kind, questions } = sheet;
  byId("asking").className = kind;
  byId("finder").hidden = kind !== "whole-row";
  byId("yes").hidden = byId("no").hidden = kind !== "single";
  byId("confirm").hidden = kind === "single";
  byId("hint").textContent = HINTS[kind];
  byId("reading").scrollTop = byId("options").scrollTop = 0;
  ({ "whole-row": showWholeRow, single: showSingle, list: showList })[kind](sheet);
  // A whole row is read from its start, and a single tag is judged where its evidence is.
  if (kind === "single") marksFor(questions[0].tag)[0]?.scrollIntoView({ block: "center" });
}

// The part that scrolls through the things to tick.
const paneOf = ({ kind }) => byId(kind === "list" ? "reading" : "options");

function hasMoreBelow(pane) {
  const last = [...pane.querySelectorAll("label")].at(-1)?.getBoundingClientRect();
  // Its last line of text is in view well before its border is.
  return Boolean(last) && last.bottom - 8 > pane.getBoundingClientRect().bottom;
}
