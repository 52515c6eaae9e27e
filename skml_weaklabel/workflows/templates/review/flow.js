// From one question to the next.

// Nobody reads a question this fast, so an answer within this time is the echo of the last one.
const READING_TIME = 350;
const ANSWER_BUTTONS = ["confirm", "yes", "no", "skip", "withdraw"];
const WORDS_FOR_ANSWERS = new Map([
  [null, "Skipped"],
  [true, "Yes"],
  [false, "No"],
]);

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
    Object.assign(this, {
      sheet: screen.questions ? screen : null,
      past,
      hasFailed: false,
      hasSeenAll: false,
    });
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
    const disable = (isDisabled) =>
      ANSWER_BUTTONS.forEach((id) => (byId(id).ariaDisabled = isDisabled));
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
    const was = WORDS_FOR_ANSWERS.get(question.answer) ?? "Checked";
    byId("past-answer").textContent =
      `${this.past.place + 1} of ${this.past.items.length}: ${was}${who}`;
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
    const verb = this.past ? "Change" : "Confirm";
    byId("confirm-text").textContent = this.hasSeenAll ? verb : "See the rest";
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
    const what =
      questions.length > 1
        ? counted(questions.length, "row")
        : `row ${questions[0].card.name}: ${inWords({ ...questions[0], answer: answers[0] })}`;
    byId("last").textContent = `${verb} ${what}`;
    await source.next().then(
      (screen) => this.show(screen),
      (error) => showText("trouble", error.message),
    );
  },

  // Someone else was quicker. Their answers are shown, and only a second answer replaces them.
  showConflict(others) {
    for (const question of this.sheet.questions) {
      question.version =
        others.find(({ row }) => row === question.row)?.version ?? question.version;
    }
    const theirs = others.map(
      (other) =>
        `row ${other.card.name}${other.reviewer ? ` by ${other.reviewer}` : ""}: ${inWords(other)}`,
    );
    this.startReading();
    showText(
      "trouble",
      `Not saved, since this was answered elsewhere meanwhile (${theirs.join("; ")}). ` +
        "Answer again to replace that with yours.",
    );
  },

  // Every way off the screen but an answer goes through here, so that no tick is dropped unawares.
  leave(work) {
    const { sheet, past } = this;
    if (past && isChanged(sheet.questions[0], sheet.ticks[0])) {
      return showText(
        "trouble",
        "You have changed this answer. Save it with Change, or drop that with Go on.",
      );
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
      const items = this.past?.items ?? (await source.history());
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
