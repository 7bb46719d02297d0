// Holds a click on a download until the page has been drawn with everything that was typed.
const BUTTONS = "[data-testid=stDownloadButton] button";
const state = (window.palateDownloads ??= { typed: false, asked: 0, answered: 0, listening: false });
// The attribute is private to Streamlit. Without it the page counts as at rest, and no click waits beyond PATIENCE.
const PATIENCE = 15000;
const atRest = () => document.querySelector("[data-test-script-state]:not([data-test-script-state=notRunning])") === null;
const labelled = (label) => [...document.querySelectorAll(BUTTONS)].filter((each) => each.textContent === label);

function hold(event) {
  const button = event.target.closest(BUTTONS);
  if (!button || !event.isTrusted || (!state.typed && atRest())) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  state.typed = false;
  const [label, page] = [button.textContent, location.pathname];
  const place = labelled(label).indexOf(button);
  const asked = (state.asked = Date.now());
  // The field sent its text when it lost the focus, so the run that answers this request has that text.
  state.ask(asked);
  const waiting = setInterval(() => {
    if (location.pathname !== page) return clearInterval(waiting);
    if ((state.answered < asked || !atRest()) && Date.now() < asked + PATIENCE) return;
    clearInterval(waiting);
    labelled(label)[place]?.click();
  }, 100);
}

export default function ({ data, setStateValue }) {
  state.answered = Math.max(state.answered, data);
  state.ask = (asked) => setStateValue("asked", asked);
  if (state.listening) return;
  state.listening = true;
  addEventListener("input", () => (state.typed = true), true);
  addEventListener("click", hold, true);
}
