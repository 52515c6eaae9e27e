// A shell command that wraps, with a button that copies it.
function commandBox(text) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const code = make("code", { translate: false });
  // Each word is a box of its own, so that no line ends at a hyphen inside a flag.
  for (const [place, piece] of text.split(/( +)/).entries()) {
    code.append(place % 2 ? piece : make("span", { textContent: piece }));
  }
  const button = make("button", { type: "button", textContent: "Copy" });
  button.setAttribute("aria-live", "polite");

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      return true;
    } catch {
      // Without the clipboard's permission the old way may work, or else the person's own keys.
      getSelection().selectAllChildren(code);
      return document.execCommand("copy");
    }
  }

  let timer;
  button.addEventListener("click", async () => {
    button.textContent = (await copy()) ? "Copied" : "Selected: copy it by hand";
    clearTimeout(timer);
    timer = setTimeout(() => (button.textContent = "Copy"), 3000);
  });
  const box = make("div", { className: "command" });
  box.append(code, button);
  return box;
}
