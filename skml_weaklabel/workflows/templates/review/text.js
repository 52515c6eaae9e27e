// A row as it is read: its texts with the telling words marked, and its other columns.
const SHORT_TEXT = 240;
const LONG_DETAIL = 60;
const EXCERPT = 200;

// Each place in a text that is marked, with the tags that it speaks for.
function marksOf(choices, field) {
  const marks = new Map();
  for (const { tag, words } of choices) {
    for (const [start, end] of words
      .filter((word) => word.field === field)
      .flatMap((word) => word.spans)) {
      if (!marks.has(start)) marks.set(start, { start, end, tags: [] });
      marks.get(start).tags.push(tag);
    }
  }
  return [...marks.values()].sort((one, other) => one.start - other.start);
}

function markedText(text, marks, from = 0, to = text.length) {
  const pieces = from ? ["\u2026"] : [];
  let done = from;
  for (const { start, end, tags } of marks) {
    if (start < done || end > to) continue;
    const mark = element("mark", { tags, title: tags.join(", ") }, text.slice(start, end));
    pieces.push(text.slice(done, start), mark);
    done = end;
  }
  pieces.push(text.slice(done, to), to < text.length ? "\u2026" : "");
  const className = text.length <= SHORT_TEXT ? "text short" : "text";
  return element("p", { className, dir: "auto" }, pieces);
}

function tagList(names) {
  return element(
    "p",
    { className: "tags" },
    names.length ? names.map((tag) => tagChip(tag)) : quiet("No tags"),
  );
}

function rowName(card) {
  return element("span", { className: "quiet" }, "Row ", element("bdi", {}, card.name));
}

function wholeRow(card, choices = [], kind = "div") {
  const texts = card.fields.flatMap(([column, text], field) => [
    ...(card.fields.length > 1 ? [element("h3", { className: "quiet" }, column)] : []),
    markedText(text, marksOf(choices, field)),
  ]);
  const details = card.details.map(([column, text]) =>
    element(
      "div",
      { className: text.length > LONG_DETAIL ? "long" : "" },
      element("dt", { className: "quiet" }, column),
      element("dd", { dir: "auto" }, text),
    ),
  );
  return element(
    kind,
    { className: "row" },
    element("p", {}, rowName(card)),
    texts,
    details.length ? element("dl", { className: "details" }, details) : [],
  );
}

const detailsInALine = (card) => card.details.map((pair) => pair.join(": ")).join(", ");

// What a list shows of a row: each short text, and of a long one the part with the strongest word.
function excerpts(card, choices) {
  if (!card.fields.length)
    return [element("p", { dir: "auto" }, detailsInALine(card).slice(0, EXCERPT))];
  return card.fields.map(([, text], field) => {
    const best = choices[0].words.find((word) => word.field === field)?.spans[0][0] ?? 0;
    const from = Math.max(Math.min(best - EXCERPT / 2, text.length - EXCERPT), 0);
    const shown = markedText(text, marksOf(choices, field), from, from + EXCERPT);
    // Line breaks would only make the list longer.
    shown.className = "";
    return shown;
  });
}

function showsAllOf(card) {
  if (!card.fields.length) return detailsInALine(card).length <= EXCERPT;
  return !card.details.length && card.fields.every(([, text]) => text.length <= EXCERPT);
}

const marksFor = (tag) =>
  [...byId("rows").querySelectorAll("mark")].filter((mark) => mark.tags.includes(tag));

function pointAt(tag) {
  for (const mark of byId("rows").querySelectorAll("mark")) {
    mark.classList.toggle("pointed", mark.tags.includes(tag));
  }
}

// The words that speak for a tag, as a button that goes from one of their places to the next.
function wordsButton({ tag, words }) {
  if (!words.length) return [];
  let visits = 0;
  const onclick = () => {
    const marks = marksFor(tag);
    pointAt(tag);
    marks[visits++ % marks.length]?.scrollIntoView({ block: "center" });
  };
  const title = "Show these words in the text";
  return element(
    "button",
    { className: "words", title, onclick },
    element(
      "span",
      {},
      words.flatMap(({ word }) => [element("mark", { dir: "auto" }, word), " "]),
    ),
  );
}
