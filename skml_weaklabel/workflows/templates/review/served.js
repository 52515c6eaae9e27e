// The source of questions where a server keeps the answers. alone.js offers the same.
const TOKEN = new URLSearchParams(location.search).get("token");
// Not kept in the session's storage, which a duplicated tab would share.
const TAB = crypto.getRandomValues(new Uint32Array(4)).join("-");
const UNREACHABLE =
  "The server does not answer. Every answer that this page called saved is on disk. " +
  "Start skml-weaklabel review again, and open the address that it prints.";
const percent = (share) => `${Math.round(100 * share)}%`;
const address = (route) => `${route}?token=${encodeURIComponent(TOKEN)}`;

async function fetched(route, body) {
  const request = body && { method: "POST", body: JSON.stringify({ tab: TAB, ...body }) };
  const response = await fetch(address(route), request).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const { detail, others } = await response.json().catch(() => ({ detail: UNREACHABLE }));
  throw Object.assign(new Error(detail), { others });
}

const ask = async (route, body = {}) => (await fetched(route, body)).json();

// From fewer rows, a single figure is mostly the model's guess.
const FEWEST_FOR_A_RATE = 10;
// A notice that was hidden stays so, although its counts change with each answer.
const withoutCounts = (notice) => notice.replace(/\d+/g, "");
const hiddenNotices = new Set();
let state = null;
let aim = { aim: null, tag: null };
let hasOfferedToGoOn = false;
let pollTimer;

const range = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

function estimateInWords(measure) {
  return `About ${percent(measure.rate)} of the true tags are missing (95% interval: ${range(measure)}).`;
}

function showStatus(latest) {
  state = latest;
  const { measure, checked, singles, skipped } = state;
  const isMeasured = "rate" in measure;
  const counts = [`${checked.toLocaleString("en")} checked`];
  if (singles) counts.push(counted(singles, "single answer"));
  if (skipped) counts.push(`${skipped} skipped`);
  if (measure.rowsNeeded === 0) counts.push("enough to measure");
  else if (isMeasured) counts.push(`about ${Number(measure.rowsNeeded.toPrecision(2))} to go`);
  const rate = measure.sampled >= FEWEST_FOR_A_RATE ? measure.rate : undefined;
  const found = !isMeasured
    ? "not measured yet"
    : rate === undefined
      ? range(measure)
      : `${percent(rate)} (${range(measure)})`;
  showMeter(
    `Missing tags: ${found}`,
    counts.join(" \u00b7 "),
    measure.low ?? 0,
    measure.high ?? 0,
    rate,
  );
  showNotices();
  byId("meter").ariaBusy = state.isUpdating;
  showText("problem", state.problem);
  tags.learn(state.madeTags);
  pollIn(state.isUpdating ? 300 : 3000);
}

function showNotices() {
  showText(
    "notice",
    state.notices.filter((notice) => !hiddenNotices.has(withoutCounts(notice))).join("\n"),
  );
  byId("notices").hidden = byId("notice").hidden;
}

byId("hide-notice").onclick = () => {
  for (const notice of state.notices) hiddenNotices.add(withoutCounts(notice));
  showNotices();
  releaseFocus();
};

function pollIn(milliseconds) {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(
    () =>
      ask("status").then(showStatus, (error) => {
        showText("problem", error.message);
        pollIn(3000);
      }),
    milliseconds,
  );
}

// An answer that could not be saved waits in the browser, for when its question comes up again.
const unsaved = {
  all: new Map(kept.read("unsaved")),
  nameOf: ({ key, tag }) => JSON.stringify([key, tag]),
  set(questions, answers) {
    questions.forEach((question, at) =>
      answers?.[at] == null
        ? this.all.delete(this.nameOf(question))
        : this.all.set(this.nameOf(question), answers[at]),
    );
    kept.write("unsaved", [...this.all]);
  },
  restore(question) {
    const answer = this.all.get(this.nameOf(question));
    if (answer === undefined) return question;
    return { ...question, ticked: question.tag === null ? answer : answer ? [question.tag] : [] };
  },
};

function turnTo(newAim, tag = null) {
  flow.advance(() => (aim = { aim: newAim, tag }));
}

const picker = tagFinder(
  byId("picker-search"),
  byId("picker-matches"),
  (text) =>
    text
      ? tags.matching(text)
      : [...new Set([...state.neediest, ...state.madeTags])].map((tag, at) => ({
          tag,
          text: tag,
          note: state.madeTags.includes(tag) ? "new" : at ? "" : "seems to be missing most",
        })),
  (tag) => {
    byId("picker").close();
    turnTo("tag", tag);
  },
);

function pickATag() {
  picker.close();
  byId("picker").showModal();
  picker.open();
}

async function fetchCompleted({ target: button }) {
  const [text, note] = [button.textContent, byId("results-note")];
  Object.assign(button, { disabled: true, textContent: "Filling in the tags\u2026" });
  try {
    download(await (await fetched("completed")).blob(), REVIEW.completedName);
    note.textContent = byId("last").textContent =
      `Look for ${REVIEW.completedName} in your downloads.`;
  } catch (error) {
    note.textContent = error.message;
    showText("trouble", error.message);
  }
  Object.assign(button, { disabled: false, textContent: text });
}

const resultOffers = () => [
  offer("Open the audit", () => open(address("audit"), "_blank", "noopener")),
  offer("Download the completed file", fetchCompleted),
];

function pause(title, text, ...aims) {
  const offers = {
    mistakes: ["Mend the likeliest mistakes", () => turnTo("mistakes")],
    tag: ["Mend one tag in many rows", pickATag],
    sample: ["Check more random rows", () => turnTo("sample")],
  };
  const ways = aims.map((name, at) => offer(...offers[name], at ? "" : "primary"));
  return { title, text, offers: [...ways, ...resultOffers()] };
}

function pauseAtTheEnd() {
  if (state.isHalted) return pause("The data file has changed", "");
  const left =
    "Rows that were skipped are in the history, and others may be on someone else's screen.";
  if (aim.aim !== "tag") return pause("No row is left to check", left);
  const why = state.isUpdating ? "If the tag is new, the model is still learning it." : left;
  return pause("No row is left for this tag", why, "tag", "mistakes");
}

const source = {
  reviewer: REVIEW.reviewer,

  async next() {
    const screen = await ask("next", aim);
    aim = { aim: screen.aim, tag: screen.tag };
    showStatus(screen.status);
    for (const button of byId("aims").children) button.ariaPressed = button.dataset.aim === aim.aim;
    if (!screen.questions.length) return pauseAtTheEnd();
    if (aim.aim === "sample" && state.measure.rowsNeeded === 0 && !hasOfferedToGoOn) {
      hasOfferedToGoOn = true;
      return pause(
        "That is enough to measure",
        estimateInWords(state.measure),
        "mistakes",
        "tag",
        "sample",
      );
    }
    return sheetOf(
      screen.questions.map((question) => unsaved.restore(question)),
      aim.aim === "tag",
    );
  },

  async answer(questions, answers, reviewer) {
    const lines = questions.map(({ row, tag, chosen, suggested, version }, at) => ({
      row,
      tag,
      chosen,
      suggested,
      version,
      answer: answers[at],
    }));
    try {
      await ask("answer", { answers: lines, reviewer });
    } catch (error) {
      if (!error.others) unsaved.set(questions, answers);
      throw error;
    }
    unsaved.set(questions, null);
    return "Saved";
  },

  history: () => ask("history"),
  reopen: ({ row, tag }) => ask("question", { row, tag }),

  async showResults() {
    const where = `Each answer is saved at once, in ${state.file}.`;
    const estimate = "rate" in state.measure ? `${estimateInWords(state.measure)} ` : "";
    byId("results-text").textContent = estimate + where;
    byId("results-offers").replaceChildren(...resultOffers());
    showCommands(
      "Or go on in the shell, in the folder where review was started:",
      await ask("commands"),
    );
  },

  hasUnsaved: () => false,

  onShow({ kind, questions }) {
    Object.assign(byId("similar"), { open: false, hidden: kind === "list", row: questions[0].row });
    byId("similar-rows").replaceChildren();
  },
};

byId("similar").addEventListener("toggle", async () => {
  const { open, row } = byId("similar");
  if (!open) return;
  const cards = await ask("similar", { row }).catch((error) => showText("problem", error.message));
  if (!cards || row !== byId("similar").row) return;
  const rows = cards.map((card) => wholeRow(card, [], "li"));
  rows.forEach((item, at) => item.append(tagList(cards[at].tags)));
  byId("similar-rows").replaceChildren(
    ...(rows.length ? rows : [element("li", {}, quiet("No other row is like it."))]),
  );
  rows[0]?.scrollIntoView({ block: "nearest" });
});

for (const button of byId("aims").children) {
  button.onclick = () => (button.dataset.aim === "tag" ? pickATag() : turnTo(button.dataset.aim));
}

addEventListener("pagehide", () =>
  navigator.sendBeacon(address("leave"), JSON.stringify({ tab: TAB })),
);
// A page that the browser kept and brings back has given up its rows.
addEventListener("pageshow", (event) => event.persisted && flow.advance());
