// What the search box, the buttons and the keys do.
function searchOptions(text) {
  const [ticks] = flow.sheet.ticks;
  const options = tags
    .matching(text)
    .map((option) => ({
      ...option,
      note: [option.note, ticks.has(option.tag) && "ticked"].filter(Boolean).join(", "),
    }));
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
  const item = [...byId("options").querySelectorAll("label bdi")].find(
    (name) => name.textContent === tag,
  );
  item.scrollIntoView({ block: "nearest" });
});
// An empty box lists the tags, for someone who does not know them yet.
byId("search").onclick = search.open;
byId("search").onblur = () => byId("search").value.trim() || search.close();
byId("reading").onscroll = byId("options").onscroll = () => flow.noteWhatIsSeen();
byId("search").placeholder = REVIEW.tags.refusal
  ? "Find another tag"
  : "Find another tag, or make one";

// The second click of a double click would answer the next question.
for (const id of ["confirm", "yes", "no", "withdraw"])
  byId(id).onclick = (event) => event.detail > 1 || flow.answer(id);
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

const confirmSheet = () => flow.answer("confirm");

function leaveSearch() {
  byId("last").textContent = "";
  search.close();
  releaseFocus();
}

// What a key does on the screen as it is, if anything.
function actionOf({ key, code, shiftKey, target }) {
  const kind = flow.sheet?.kind;
  if (target === byId("search")) {
    return { Escape: leaveSearch, ArrowDown: search.open, Enter: confirmSheet }[key];
  }
  if (key === "ArrowLeft") return () => flow.back();
  if (!kind) return undefined;
  if (key === "ArrowRight") return () => flow.forward();
  if (key === "Escape") return () => flow.resume();
  const takesEnter = target.closest("button:not(.words), summary");
  if (key === "Enter") return takesEnter ? undefined : confirmSheet;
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
  if (
    event.repeat &&
    (event.key === "Enter" || (event.target.closest("button") && event.key === " "))
  ) {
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
