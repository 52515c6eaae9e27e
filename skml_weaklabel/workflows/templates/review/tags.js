// The tags that there are, and the box that finds one as a person types.
const DIGITS = [..."123456789"];
const MOST_MATCHES = 200;
const tagKey = (name) => name.normalize("NFKC").toUpperCase().toLowerCase().trim();
const searchKey = (name) =>
  tagKey(name)
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/[\s_-]+/g, " ");

const tags = {
  searchKeys: new Map(REVIEW.tags.names.map((name) => [name, searchKey(name)])),
  keys: new Set([...REVIEW.tags.names, ...REVIEW.tags.aliases.map(([alias]) => alias)].map(tagKey)),
  parents: new Map(REVIEW.tags.parents),
  descriptions: new Map(REVIEW.tags.descriptions),
  aliases: REVIEW.tags.aliases.map(([alias, tag]) => ({ tag, alias, key: searchKey(alias) })),

  learn(names) {
    for (const name of names) {
      this.searchKeys.set(name, searchKey(name));
      this.keys.add(tagKey(name));
    }
  },

  // A digit with which a tag begins must start a search, and so cannot tick.
  freeDigits() {
    const initials = new Set(this.spellings().map(({ key }) => key[0]));
    return DIGITS.filter((digit) => !initials.has(digit));
  },

  ancestors(name) {
    return (this.parents.get(name) ?? []).flatMap((parent) => [parent, ...this.ancestors(parent)]);
  },

  spellings() {
    return [...[...this.searchKeys].map(([tag, key]) => ({ tag, key })), ...this.aliases];
  },

  // Each tag once, as an option that names the alias by which it was found, if it was.
  matching(text) {
    const wanted = searchKey(text);
    const ranked = this.spellings().map(({ tag, alias, key }) => {
      const isExact = key === wanted && tagKey(alias ?? tag) === tagKey(text);
      return { tag, alias, rank: isExact ? -1 : distance(wanted, key) };
    });
    const found = new Map();
    ranked
      .filter(({ rank }) => rank < Infinity)
      .sort((one, other) => one.rank - other.rank)
      .forEach(({ tag, alias }) => found.has(tag) || found.set(tag, alias));
    return [...found]
      .slice(0, MOST_MATCHES)
      .map(([tag, alias]) => ({ tag, text: tag, note: alias ? `for ${alias}` : "" }));
  },

  // Why no tag can be made under a name, or nothing if one can.
  faultOf(name) {
    const { refusal, forbidden, noTag } = REVIEW.tags;
    const sign = [...name].find(
      (letter) => forbidden.includes(letter) || /\p{Cc}|\p{Cs}/u.test(letter),
    );
    if (refusal) return refusal;
    if (sign) return `A tag in this file cannot hold ${JSON.stringify(sign)}.`;
    if (name.endsWith(".")) return "A new tag cannot end with a full stop.";
    const meansNoTag = new RegExp(`^(?:none|n/a|-|\\?|${noTag})$`).test(tagKey(name));
    return meansNoTag ? "For a row that needs no tag, leave them all unticked." : "";
  },
};

// What the guide says a tag means, if it says anything.
function meaningOf(tag) {
  const text = tags.descriptions.get(tag);
  return text ? [element("span", { className: "meaning", dir: "auto", title: text }, text)] : [];
}

// Lower is better. A slip of the finger still finds its tag, and so makes no new one.
function distance(wanted, key) {
  if (key === wanted) return 0;
  if (key.startsWith(wanted)) return 1;
  if (key.includes(` ${wanted}`)) return 2;
  if (wanted.split(" ").every((word) => key.includes(word))) return 3;
  return wanted.length > 3 && beginsButForASlip(key, wanted) ? 4 : Infinity;
}

function beginsButForASlip(key, wanted) {
  let same = 0;
  while (wanted[same] === key[same]) same += 1;
  const [typed, right] = [wanted.slice(same), key.slice(same)];
  const swapped = typed.slice(1, 2) + typed[0] + typed.slice(2);
  return (
    right.startsWith(typed.slice(1)) ||
    right.startsWith(swapped) ||
    right.slice(1).startsWith(typed) ||
    right.slice(1).startsWith(typed.slice(1))
  );
}

// Ties an input to a list. Each of optionsFor(text) has a `text`, and may have a `note` and a `tag`.
function tagFinder(input, list, optionsFor, onPick) {
  let options = [];
  let active = 0;

  function point(place) {
    active = place;
    [...list.children].forEach((item, at) => item.setAttribute("aria-selected", at === active));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function pick(option) {
    if (option?.tag !== undefined) onPick(option.tag);
  }

  function show(found) {
    options = found;
    list.replaceChildren(
      ...options.map((option, at) => {
        const item = element(
          "li",
          { id: `${list.id}-${at}`, onclick: () => pick(option) },
          element("span", {}, element("bdi", {}, option.text), meaningOf(option.tag)),
          quiet(option.note ?? ""),
        );
        item.setAttribute("role", "option");
        item.setAttribute("aria-disabled", option.tag === undefined);
        return item;
      }),
    );
    list.hidden = !options.length;
    list.parentElement.classList.toggle("open", !list.hidden);
    input.setAttribute("aria-expanded", !list.hidden);
    point(0);
  }

  const refresh = () => show(optionsFor(input.value.trim()));
  input.addEventListener("input", refresh);
  // The input keeps the focus through a click, so the list does not close under it.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !options.length || !(step || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    if (step) point((active + step + options.length) % options.length);
    else if (!event.repeat) pick(options[active]);
  });
  return {
    open() {
      refresh();
      input.focus();
    },
    close() {
      input.value = "";
      show([]);
    },
  };
}
