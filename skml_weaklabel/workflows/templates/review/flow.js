// From one question to the next, by button and by key.
// Nobody reads a question this fast, so an answer within this time is the echo of the last one.
const READING_TIME = 350;
const ANSWER_BUTTONS = ["confirm", "yes", "no", "skip"];

const flow = {
  sheet: null,
  // While an earlier answer is open: the `items` of the history, its `place`, and the sheet `left`.
  past: null,
  hasFailed: false,
  hasSeenAll: false,
  readingTimer: null,

  // One thing at a time. What goes wrong is shown, and leaves the screen as it is.
  async run(work, failure = "") {
    if (byId("asking").ariaBusy === "true") return;
    byId("asking").ariaBusy = true;
    try {
      await work();
    } catch (error) {
      showText("trouble", failure + error.message);
    } finally {
      byId("asking").ariaBusy = false;
    }
  },

  advance(prepare = () => {}) {
    return this.run(async () => {
      prepare();
      this.show(await source.next());
    });
  },

  // Shows a sheet, or else a pause with its `title`, `text` and `offers`.
  show(screen, past = null) {
    Object.assign(this, { sheet: screen.questions ? screen : null, past, hasFailed: false, hasSeenAll: false });
    showText("trouble", "");
    byId("asking").hidden = !this.sheet;
    byId("pause").hidden = Boolean(this.sheet);
    if (this.sheet) {
      search.close();
      source.onShow(screen);
      this.showPast();
      showSheet(screen);
      this.noteWhatIsSeen();
    } else {
      byId("pause-title").textContent = screen.title;
      byId("pause-text").textContent = screen.text;
      byId("pause-offers").replaceChildren(...screen.offers);
      byId("hint").textContent = "";
    }
    releaseFocus();
    this.startReading();
  },

  startReading() {
    const disable = (isDisabled) => ANSWER_BUTTONS.forEach((id) => (byId(id).ariaDisabled = isDisabled));
    disable(true);
    clearTimeout(this.readingTimer);
    this.readingTimer = setTimeout(() => disable(false), READING_TIME);
  },

  showPast() {
    const [question] = this.sheet.questions;
    byId("past").hidden = !this.past;
    if (!this.past) return;
    const who = question.reviewer ? ` by ${question.reviewer}` : "";
    const was = question.answer === null ? "Skipped" : question.tag === null ? "Checked" : question.answer ? "Yes" : "No";
    byId("past-answer").textContent = `${this.past.place + 1} of ${this.past.items.length}: ${was}${who}`;
  },

  answer(button) {
    const { sheet } = this;
    if (!sheet || byId(button).hidden || byId(button).ariaDisabled === "true") return;
    if (button === "confirm" && this.hasUnfinishedBusiness()) return;
    const same = { yes: true, no: false, skip: null }[button];
    const answers = button === "confirm" ? answersOf(sheet) : sheet.questions.map(() => same);
    this.run(() => this.send(answers), "Not saved. ");
  },

  hasUnfinishedBusiness() {
    if (byId("search").value.trim()) {
      byId("last").textContent = "Pick a tag for what you typed, or empty the box.";
      byId("search").focus();
      return true;
    }
    if (this.hasSeenAll) return false;
    // What was never in view must not get a no.
    search.close();
    const pane = paneOf(this.sheet);
    pane.scrollBy(0, 0.85 * pane.clientHeight);
    this.noteWhatIsSeen();
    this.startReading();
    return true;
  },

  noteWhatIsSeen() {
    if (!this.sheet) return;
    this.hasSeenAll ||= !hasMoreBelow(paneOf(this.sheet));
    byId("confirm-text").textContent = !this.hasSeenAll ? "See the rest" : this.past ? "Change" : "Confirm";
  },

  async send(answers) {
    const { questions } = this.sheet;
    this.hasFailed = true;
    let verb;
    try {
      verb = await source.answer(questions, answers, byId("reviewer").value.trim());
    } catch (error) {
      if (!error.isConflict) throw error;
      return this.showConflict();
    }
    this.hasFailed = false;
    const what = questions.length > 1 ? counted(questions.length, "row")
      : `row ${questions[0].card.name}: ${inWords({ ...questions[0], answer: answers[0] })}`;
    byId("last").textContent = `${verb} ${what}`;
    await this.goOn().catch((error) => showText("trouble", error.message));
  },

  // Someone else was quicker. Their answers are shown, and only a second answer replaces them.
  async showConflict() {
    const theirs = [];
    for (const [at, question] of this.sheet.questions.entries()) {
      const standing = await source.reopen(question).catch(() => question);
      if (standing.tag === question.tag && standing.version === question.version) continue;
      theirs.push(`row ${question.card.name}${standing.reviewer ? ` by ${standing.reviewer}` : ""}: ${inWords(standing)}`);
      if (standing.tag === question.tag) question.version = standing.version;
      else this.sheet.questions[at] = null;
    }
    // A single answer cannot overrule the check of its whole row.
    const { questions, ticks } = this.sheet;
    const rest = { ...this.sheet, questions: questions.filter(Boolean), ticks: ticks.filter((_, at) => questions[at]) };
    if (rest.questions.length) this.show(rest, this.past);
    else await this.goOn();
    const again = rest.questions.length ? " Answer again to replace that with yours." : "";
    showText("trouble", `Not saved, since this was answered elsewhere meanwhile (${theirs.join("; ")}).${again}`);
  },

  // Back from the history, the row that was left has its ticks still.
  async goOn() {
    const left = this.past?.left;
    const screen = await source.next();
    const subjects = (sheet) => JSON.stringify(sheet?.questions?.map(({ row, tag }) => [row, tag]));
    this.show(left && subjects(left) === subjects(screen) ? { ...screen, ticks: left.ticks } : screen);
  },

  async showEarlier(items, place) {
    if (!items[place]) return;
    const left = this.past ? this.past.left : this.sheet;
    this.show(sheetOf([await source.reopen(items[place])]), { items, place, left });
  },

  back() {
    this.run(async () => {
      if (this.past) return this.showEarlier(this.past.items, this.past.place - 1);
      const items = await source.history();
      return this.showEarlier(items, items.length - 1);
    });
  },

  // In the history the arrow only moves on, so that leafing through it changes nothing.
  forward() {
    if (!this.past) return this.answer("skip");
    const { items, place } = this.past;
    this.run(() => (place + 1 < items.length ? this.showEarlier(items, place + 1) : this.goOn()));
  },

  resume() {
    if (this.past) this.run(() => this.goOn());
  },

  openHistory(onlySkipped = false) {
    this.run(async () => {
      const items = await source.history();
      showHistory(items, (place) => this.run(() => this.showEarlier(items, place)), onlySkipped);
    });
  },

  openResults() {
    byId("results-note").textContent = "";
    source.showResults().catch((error) => (byId("results-note").textContent = error.message));
    if (!byId("results").open) byId("results").showModal();
  },
};

function searchOptions(text) {
  const [ticks] = flow.sheet.ticks;
  const options = tags.matching(text).map((tag) => ({ tag, text: tag, note: ticks.has(tag) ? "ticked" : "" }));
  if (!text || tags.keys.has(tagKey(text))) return options;
  const fault = tags.faultOf(text);
  if (!fault) return [...options, { tag: text, text, note: "make a new tag" }];
  return options.length ? options : [{ text: `No such tag. ${fault}` }];
}

const search = tagFinder(byId("search"), byId("matches"), searchOptions, (tag) => {
  search.close();
  setTick(flow.sheet.ticks[0], tag, true);
  showChoices(flow.sheet);
  // This also puts a phone's keyboard away.
  releaseFocus();
  const item = [...byId("options").querySelectorAll("label bdi")].find((name) => name.textContent === tag);
  item.scrollIntoView({ block: "nearest" });
});
// An empty box lists the tags, for someone who does not know them yet.
byId("search").onclick = search.open;
byId("search").onblur = () => byId("search").value.trim() || search.close();
byId("reading").onscroll = byId("options").onscroll = () => flow.noteWhatIsSeen();
byId("search").placeholder = REVIEW.tags.refusal ? "Find another tag" : "Find another tag, or make one";

// The second click of a double click would answer the next question.
for (const id of ANSWER_BUTTONS) byId(id).onclick = (event) => event.detail > 1 || flow.answer(id);
byId("back").onclick = () => flow.back();
byId("resume").onclick = () => flow.resume();
byId("show-history").onclick = () => flow.openHistory();
byId("show-results").onclick = () => flow.openResults();
byId("reviewer").value = source.reviewer;

function leaveSearch() {
  search.close();
  releaseFocus();
}

// What a key does on the screen as it is, if anything.
function actionOf({ key, code, shiftKey, target }) {
  const kind = flow.sheet?.kind;
  if (target === byId("search")) {
    return { Escape: leaveSearch, ArrowDown: search.open, Enter: () => flow.answer("confirm") }[key];
  }
  if (key === "ArrowLeft") return () => flow.back();
  if (!kind) return undefined;
  if (key === "ArrowRight") return () => flow.forward();
  if (key === "Escape") return () => flow.resume();
  if (key === "Enter") return target.closest("button:not(.words), summary") ? undefined : () => flow.answer("confirm");
  // On keyboards with other signs in these places, go by where the key is.
  const digit = /^\d$/.test(key) ? key : shiftKey ? null : /^Digit(\d)$/.exec(code)?.[1];
  if (digit === "0") return kind === "list" ? tickAll : undefined;
  if (digit) return () => tickBoxes().find((box) => box.digit === Number(digit))?.click();
  if (kind === "single") {
    const letter = /^[ -~]+$/.test(key) ? key : code.replace("Key", "");
    const button = { y: "yes", n: "no", s: "skip" }[letter.toLowerCase()];
    return button && (() => flow.answer(button));
  }
  return key === "/" && kind === "whole-row" ? search.open : undefined;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  // A key held down would act on questions that nobody has read.
  if (event.repeat && (event.key === "Enter" || event.target.closest("button") && event.key === " ")) {
    return event.preventDefault();
  }
  if (document.querySelector("dialog[open]")) return;
  const action = actionOf(event);
  if (action) {
    event.preventDefault();
    if (!event.repeat) action();
  } else if (flow.sheet?.kind === "whole-row" && /^(\S|Dead|Process)$/u.test(event.key)) {
    byId("search").focus();
  }
});

// A dialog gives the focus back to the button that opened it, where Enter would open it again.
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", () => {
    if (document.activeElement.closest("header")) releaseFocus();
  });
}

addEventListener("beforeunload", (event) => {
  if (flow.hasFailed || source.hasUnsaved()) event.preventDefault();
});

flow.advance();
