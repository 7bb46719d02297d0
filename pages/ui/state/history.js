// The browser's Back and Forward, for an address that names a study.
if (!window.palateHistory) {
  window.palateHistory = true;
  const study = () => new URLSearchParams(location.search).get("w");
  let shown = study();
  let acted = false;

  // Streamlit changes the page and the study in two steps. One action of the user makes one entry.
  for (const action of ["click", "keydown", "change", "drop"]) {
    addEventListener(action, () => (acted = true), true);
  }
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
    shown = study();
  };

  // Another study is loaded afresh, as the browser would send this one's widget values to it.
  const leave = (event) => {
    acted = false;
    if (study() !== shown) {
      event.stopImmediatePropagation();
      location.reload();
    }
  };
  addEventListener("popstate", leave, true);
}
