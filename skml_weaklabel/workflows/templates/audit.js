// The page has its commands without JavaScript too. Only the buttons need it.
for (const plain of document.querySelectorAll(".command")) {
  plain.replaceWith(commandBox(plain.dataset.command));
}

// Older browsers cannot unfold a list for printing by a style alone.
if (!CSS.supports("selector(::details-content)")) {
  addEventListener("beforeprint", () => {
    const folded = document.querySelectorAll("details:not([open])");
    const setOpen = (open) => folded.forEach((each) => (each.open = open));
    setOpen(true);
    addEventListener("afterprint", () => setOpen(false), { once: true });
  });
}
