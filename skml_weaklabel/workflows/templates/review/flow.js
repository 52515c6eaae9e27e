// From one question to the next, by button and by key.
// Nobody reads a question this fast, so an answer within this time is the echo of the last one.
const READING_TIME = 350;
const ANSWER_BUTTONS = ["confirm", "yes", "no", "skip", "withdraw"];

const flow = {
  sheet: null,
  // While an earlier answer is open: the `items` of the history, and its `place` among them.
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
    byId("skip-text").textContent = this.past ? "Next" : "Skip";
    byId("withdraw").hidden = question.answer === null;
    if (!this.past) return;
    const who = question.reviewer ? ` by ${question.reviewer}` : "";
    const was = question.answer === null ? "Skipped" : question.tag === null ? "Checked" : question.answer ? "Yes" : "No";
    byId("past-answer").textContent = `${this.past.place + 1} of ${this.past.items.length}: ${was}${who}`;
  },

  answer(button) {
    const { sheet } = this;
    if (!sheet || byId(button).hidden || byId(button).ariaDisabled === "true") return;
    if (button === "confirm" && this.hasUnfinishedBusiness()) return;
    const same = { yes: true, no: false, skip: null, withdraw: null }[button];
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
      if (!error.others) throw error;
      return this.showConflict(error.others);
    }
    this.hasFailed = false;
    for (const question of questions) drafts.delete(subjectOf(question));
    const what = questions.length > 1 ? counted(questions.length, "row")
      : `row ${questions[0].card.name}: ${inWords({ ...questions[0], answer: answers[0] })}`;
    byId("last").textContent = `${verb} ${what}`;
    await source.next().then((screen) => this.show(screen), (error) => showText("trouble", error.message));
  },

  // Someone else was quicker. Their answers are shown, and only a second answer replaces them.
  showConflict(others) {
    for (const question of this.sheet.questions) {
      question.version = others.find(({ row }) => row === question.row)?.version ?? question.version;
    }
    const theirs = others.map((other) =>
      `row ${other.card.name}${other.reviewer ? ` by ${other.reviewer}` : ""}: ${inWords(other)}`);
    this.startReading();
    showText("trouble", `Not saved, since this was answered elsewhere meanwhile (${theirs.join("; ")}). `
      + "Answer again to replace that with yours.");
  },

  // Every way off the screen but an answer goes through here, so that no tick is dropped unawares.
  leave(work) {
    const { sheet, past } = this;
    if (past && isChanged(sheet.questions[0], sheet.ticks[0])) {
      return showText("trouble", "You have changed this answer. Save it with Change, or drop that with Go on.");
    }
    if (sheet) keepDrafts(sheet);
    return this.run(work);
  },

  advance(prepare = () => {}) {
    return this.leave(async () => {
      prepare();
      this.show(await source.next());
    });
  },

  async showEarlier(items, place) {
    if (place >= items.length) this.show(await source.next());
    else if (place >= 0) this.show(sheetOf([await source.reopen(items[place])]), { items, place });
  },

  back() {
    this.leave(async () => {
      const items = this.past?.items ?? await source.history();
      await this.showEarlier(items, (this.past?.place ?? items.length) - 1);
    });
  },

  // In the history this only moves on, so that leafing through it changes nothing.
  forward() {
    if (this.past) this.leave(() => this.showEarlier(this.past.items, this.past.place + 1));
    else this.answer("skip");
  },

  resume() {
    if (this.past) this.run(async () => this.show(await source.next()));
  },

  openHistory(onlySkipped = false) {
    this.leave(async () => {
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
for (const id of ["confirm", "yes", "no", "withdraw"]) byId(id).onclick = (event) => event.detail > 1 || flow.answer(id);
byId("skip").onclick = (event) => (event.detail > 1 && !flow.past) || flow.forward();
byId("back").onclick = () => flow.back();
byId("resume").onclick = () => flow.resume();
byId("show-history").onclick = () => flow.openHistory();
byId("show-results").onclick = () => flow.openResults();
byId("reviewer").value = source.reviewer;

// After a click on a fold, Enter should confirm. Someone who came by Tab keeps the focus.
byId("reading").addEventListener("click", ({ target, detail }) => {
  if (detail && target.closest("summary")) releaseFocus();
});

function leaveSearch() {
  byId("last").textContent = "";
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
  if (digit === "0" && kind === "list") return tickAll;
  const box = digit && tickBoxes().find((each) => each.digit === digit);
  if (box) return () => box.click();
  if (kind === "single") {
    const letter = /^[ -~]+$/.test(key) ? key : code.replace("Key", "");
    const button = { y: "yes", n: "no", s: flow.past ? undefined : "skip" }[letter.toLowerCase()];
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
