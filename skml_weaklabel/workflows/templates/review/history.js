// The list of earlier answers, in which any can be opened and changed.
const MOST_LISTED = 300;

function outcome({ tag, answer, card }) {
  if (answer === null) return [quiet("Skipped"), ...(tag === null ? [] : [tagChip(tag)])];
  if (tag !== null) return [quiet(answer ? "Yes" : "No"), tagChip(tag, answer ? "" : "removed")];
  const chips = [
    ...answer.map((name) => tagChip(name, card.tags.includes(name) ? "" : "added")),
    ...card.tags.filter((name) => !answer.includes(name)).map((name) => tagChip(name, "removed")),
  ];
  return chips.length ? chips : [quiet("No tags")];
}

function inWords({ tag, answer }) {
  if (answer === null) return "skipped";
  if (tag !== null) return `${answer ? "yes" : "no"} to ${tag}`;
  return answer.join(", ") || "no tags";
}

function showHistory(items, onOpen, onlySkipped) {
  const startOf = (card) => (card.fields[0]?.[1] ?? detailsInALine(card)).slice(0, EXCERPT);

  function line(item, place) {
    const onclick = () => {
      byId("history").close();
      onOpen(place);
    };
    const about = [`${place + 1}. Row ${item.card.name}`, item.reviewer]
      .filter(Boolean)
      .join(" \u00b7 ");
    return element(
      "li",
      {},
      element(
        "button",
        { onclick },
        quiet(about),
        element("span", { className: "excerpt", dir: "auto" }, startOf(item.card)),
        element("span", { className: "tags" }, outcome(item)),
      ),
    );
  }

  function list(most) {
    const wanted = searchKey(byId("history-search").value);
    const isWanted = (item) =>
      (item.answer === null || !byId("only-skipped").checked) &&
      searchKey(
        [item.card.name, startOf(item.card), inWords(item), item.reviewer].join(" "),
      ).includes(wanted);
    const found = [...items.entries()].filter(([, item]) => isWanted(item)).reverse();
    const lines = found.slice(0, most).map(([place, item]) => line(item, place));
    if (found.length > most)
      lines.push(
        element(
          "li",
          {},
          offer("Show the older ones", () => list(Infinity)),
        ),
      );
    byId("history-list").replaceChildren(
      ...(lines.length ? lines : [element("li", {}, quiet("No such answer yet."))]),
    );
  }

  byId("history-search").value = "";
  byId("only-skipped").checked = onlySkipped;
  byId("history-search").oninput = byId("only-skipped").onchange = () => list(MOST_LISTED);
  list(MOST_LISTED);
  byId("history").showModal();
  byId("history-search").focus();
}

byId("history").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [byId("history-search"), ...byId("history-list").querySelectorAll("button")];
  stops[Math.max(stops.indexOf(document.activeElement), 0) + step]?.focus();
});
