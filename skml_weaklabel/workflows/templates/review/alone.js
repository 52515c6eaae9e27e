// The source of questions where there is no server: they are in the page, and answers are downloaded.
// Local files may all share one storage, so each review has its own entry.
const STORE = `review-${REVIEW.fingerprint}`;
const QUESTIONS = REVIEW.questions.map((question, place) => ({
  ...question,
  place,
  card: REVIEW.cards[question.row],
}));
const TAGS_OF_THE_DATA = new Set(
  REVIEW.tags.names.filter((name) => !REVIEW.tags.made.includes(name)),
);

// `said` has null for each question not yet seen, and `saved` is as that was at the last download.
let work = { said: QUESTIONS.map(() => null), saved: [], savedAs: null };
let isStored = true;

function restore() {
  if (isStored) work = kept.read(STORE) ?? work;
  tags.learn(work.said.flatMap((said) => (Array.isArray(said?.answer) ? said.answer : [])));
}

function store() {
  isStored = kept.write(STORE, work);
  showProgress();
}

const countOf = (test) => work.said.filter(test).length;
const countAnswered = () => countOf((said) => said && said.answer !== null);
const countSkipped = () => countOf((said) => said?.answer === null);
const countUnsaved = () =>
  countOf(
    (said, at) => JSON.stringify(said?.answer ?? null) !== JSON.stringify(work.saved[at] ?? null),
  );

function showProgress() {
  const [answered, skipped, unsaved] = [countAnswered(), countSkipped(), countUnsaved()];
  const headline =
    `${answered} of ${QUESTIONS.length} answered` + (skipped ? `, ${skipped} skipped` : "");
  const saved = work.savedAs ? `All saved in ${work.savedAs}` : "Nothing to save yet";
  showMeter(
    headline,
    unsaved ? `${counted(unsaved, "answer")} not saved to a file yet` : saved,
    0,
    (answered + skipped) / (QUESTIONS.length || 1),
  );
  byId("save").disabled = !answered && !unsaved;
  byId("save").classList.toggle("unsaved", unsaved > 0);
  showText(
    "problem",
    isStored
      ? ""
      : "This browser is not keeping your answers. Save them before you close or reload the page.",
  );
}

function csvCell(text) {
  const harmless = /^'*\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return `"${harmless.replaceAll('"', '""')}"`;
}

function answerCells({ tag }, said) {
  const answer = said?.answer ?? null;
  // Most people give their name only when they save.
  const who = said ? [said.reviewer || byId("reviewer").value.trim(), said.time] : ["", ""];
  if (tag !== null) return [answer === null ? "" : answer ? "yes" : "no", ...who];
  const made = answer?.filter((name) => !TAGS_OF_THE_DATA.has(name)) ?? [];
  const tagSet = said?.offered.length
    ? JSON.stringify([REVIEW.tagSet, ...said.offered])
    : REVIEW.tagSet;
  return [
    answer ? JSON.stringify(answer) : said ? "?" : "",
    made.length ? JSON.stringify(made) : "",
    tagSet,
    ...who,
  ];
}

function save() {
  // Questions without an answer are saved too, since they show whether a sample has gaps.
  const lines = QUESTIONS.map(
    (question, at) =>
      `${question.line},${answerCells(question, work.said[at]).map(csvCell).join(",")}\r\n`,
  );
  const now = new Date();
  const localTime = new Date(now - 60_000 * now.getTimezoneOffset()).toISOString();
  const stamp = `${localTime.slice(0, 10)}_${localTime.slice(11, 19).replaceAll(":", "")}`;
  const name = `${REVIEW.stem}_${stamp}_${countAnswered()}-of-${QUESTIONS.length}.csv`;
  // The byte order mark tells a spreadsheet that the file is UTF-8.
  download(new Blob(["\ufeff", REVIEW.header, ...lines], { type: "text/csv" }), name);
  work = { ...work, saved: work.said.map((said) => said?.answer ?? null), savedAs: name };
  store();
  releaseFocus();
  byId("last").textContent =
    `Look for ${name} in your downloads. It replaces this page's earlier saves.`;
}

function saveAndGoOn() {
  save();
  flow.openResults();
}

function pauseAtTheEnd() {
  const offers = countAnswered() ? [offer("Save the answers", saveAndGoOn, "primary")] : [];
  if (countSkipped()) offers.push(offer("See the skipped ones", () => flow.openHistory(true)));
  const title = QUESTIONS.length ? "That was the last question" : "There is nothing to ask";
  return { title, text: `${countAnswered()} answered, ${countSkipped()} skipped`, offers };
}

function withAnswer(question) {
  const said = work.said[question.place];
  const ticked = Array.isArray(said?.answer) ? said.answer : question.ticked;
  return { ...question, answer: null, ...said, ticked, choices: [...question.choices] };
}

const source = {
  reviewer: "",

  async next() {
    const question = QUESTIONS[work.said.indexOf(null)];
    return question ? sheetOf([withAnswer(question)]) : pauseAtTheEnd();
  },

  async answer([{ place }], [answer], reviewer) {
    restore();
    // A row says nothing of a tag that is made after its first answer, unless it is given that tag.
    const made = [...tags.searchKeys.keys()].filter((name) => !TAGS_OF_THE_DATA.has(name));
    const offered = work.said[place]?.answer ? work.said[place].offered : made;
    work.said[place] = { answer, reviewer, offered, time: new Date().toISOString() };
    if (Array.isArray(answer)) tags.learn(answer);
    store();
    return "Noted";
  },

  history: async () => QUESTIONS.filter(({ place }) => work.said[place]).map(withAnswer),
  reopen: async ({ place }) => withAnswer(QUESTIONS[place]),

  async showResults() {
    const isSaved = work.savedAs && !countUnsaved();
    byId("results-text").textContent = isSaved
      ? `Your answers are in ${work.savedAs}, among your downloads. Send it to whoever asked for this review.`
      : "Save your answers, and send the file to whoever asked for this review.";
    const again = offer(
      isSaved ? "Save again" : "Save the answers",
      saveAndGoOn,
      isSaved ? "" : "primary",
    );
    byId("results-offers").replaceChildren(...(countAnswered() ? [again] : []));
    if (!isSaved) return byId("commands").replaceChildren();
    const commands = Object.entries(REVIEW.commands).map(([caption, text]) => [
      caption,
      text.replaceAll(REVIEW.savedFileMark, work.savedAs),
    ]);
    showCommands(
      "To go on in the shell, move the file to the folder where this page was made. " +
        "The commands name every earlier round too.",
      Object.fromEntries(commands),
    );
  },

  // A private window forgets its storage, and gives no sign of being one.
  hasUnsaved: () => countUnsaved() > 0,
  onShow() {},
};

byId("save").onclick = save;

// The same review in another tab: go on from its answers, and do not ask their question again.
addEventListener("storage", (event) => {
  if (!event.key?.endsWith(STORE)) return;
  restore();
  showProgress();
  if (!flow.past && work.said[flow.sheet?.questions[0].place] !== null) flow.advance();
});

restore();
// Trying now gives the warning before the first answer.
store();
