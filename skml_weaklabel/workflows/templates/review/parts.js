// Small parts that the rest is built from.
const byId = (id) => document.getElementById(id);
const REVIEW = JSON.parse(byId("review").textContent);

// Children that are strings become text, so users' words never turn into markup.
function element(kind, properties, ...children) {
  const made = Object.assign(document.createElement(kind), properties);
  made.append(...children.flat());
  return made;
}

const quiet = (text) => element("span", { className: "quiet" }, text);
const tagChip = (tag, kind = "") => element("bdi", { className: `tag ${kind}` }, tag);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const offer = (text, onclick, className = "") => element("button", { onclick, className }, text);

function showText(id, text) {
  // A screen reader would read an alert out again each time that it is set.
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).hidden = !text;
}

// Takes the focus off a button, which Space or Enter would press again.
function releaseFocus() {
  byId(byId("asking").hidden ? "pause" : "reading").focus({
    preventScroll: true,
    focusVisible: false,
  });
}

function showMeter(headline, progress, low, high, point) {
  byId("headline").textContent = headline;
  byId("progress").textContent = progress;
  byId("meter").title = `${headline}. ${progress}`;
  Object.assign(byId("band").style, { left: `${100 * low}%`, width: `${100 * (high - low)}%` });
  byId("dot").hidden = point === undefined;
  byId("dot").style.left = `${100 * (point ?? 0)}%`;
}

function showCommands(introduction, commands) {
  const boxes = Object.entries(commands).flatMap(([caption, text]) => [
    element("h3", { className: "quiet" }, caption),
    commandBox(text),
  ]);
  byId("commands").replaceChildren(element("p", {}, introduction), ...boxes);
}

function download(blob, name) {
  element("a", { href: URL.createObjectURL(blob), download: name }).click();
}

// The browser's storage, which may be switched off or full.
const kept = {
  read(key) {
    try {
      return JSON.parse(localStorage.getItem(`skml-weaklabel-${key}`));
    } catch {
      return null;
    }
  },
  write(key, value) {
    try {
      localStorage.setItem(`skml-weaklabel-${key}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
};
