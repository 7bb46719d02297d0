// Fits the map to the window, tells the page the size that its labels have, and lets a click select.
const STEP = 20; // pixels; a smaller change of size is not worth a new layout
const REST = 150; // milliseconds

export default function ({ data, setTriggerValue }) {
  const main = document.querySelector("[data-testid=stMainBlockContainer]");
  let timer;

  function measure() {
    const [screen, stage] = [".st-key-screen", ".st-key-stage"].map((name) => main.querySelector(name));
    if (!screen || !stage) return;
    const above = screen.getBoundingClientRect().top - main.getBoundingClientRect().top;
    main.style.setProperty("--above", `${above}px`);
    const size = [stage.clientWidth, stage.clientHeight].map((pixels) => pixels - (pixels % STEP));
    if (size.join() !== data.join()) setTriggerValue("size", size);
  }

  // With the lasso in hand, Streamlit drops clicks. Each is passed on as a selection of one point.
  function listen({ target }) {
    const plot = target.closest(".st-key-stage .js-plotly-plot");
    if (!plot?.on || plot.dataset.clicks) return;
    plot.dataset.clicks = "on";
    plot.on("plotly_click", ({ points: [{ customdata, data }] }) => {
      if (plot.layout.clickmode === "event") plot.emit("plotly_selected", { points: [{ customdata, data }] });
    });
  }

  const observer = new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(measure, REST);
  });
  main.palateStop?.(); // Streamlit runs this again for new data, and cleans up only at the end
  main.palateStop = () => {
    clearTimeout(timer);
    observer.disconnect();
    main.removeEventListener("pointerover", listen);
  };
  observer.observe(main);
  main.addEventListener("pointerover", listen);
  return main.palateStop;
}
