// A reload keeps this, and so gets its own draft back.
sessionStorage.tab ??= crypto.randomUUID().replaceAll("-", "");
document.querySelector("#terminal").dataset.sessionWebsocketUrl += `/${sessionStorage.tab}`;

// textual-serve leaves the terminal waiting for a click. It reports the focus over its socket, so
// that has to be open first.
function takeKeyboard() {
  if (document.body.classList.contains("-loaded")) {
    document.querySelector("#terminal textarea").focus();
  }
}
new MutationObserver(takeKeyboard).observe(document.body, { attributeFilter: ["class"] });
addEventListener("focus", takeKeyboard);
addEventListener("mouseup", takeKeyboard);
addEventListener("focusout", () => setTimeout(() => document.hasFocus() && takeKeyboard()));

// These are the browser's. The terminal would send them on, and F5 there resumes a run.
addEventListener("keydown", (event) => {
  const pastes = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "v";
  if (pastes || event.key === "F5") event.stopPropagation();
}, true);

// The terminal's own copy would replace the clipboard with its selection, which is empty, since
// the console has the mouse.
addEventListener("copy", (event) => {
  if (event.clipboardData.getData("text/plain") === "") event.preventDefault();
});
