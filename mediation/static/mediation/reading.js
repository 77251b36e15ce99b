// Ties a run's charts to its transcript: pointing at a turn marks it, and clicking a chart goes to the turn.
const CHART_WIDTH = 400;

document.addEventListener("pointerover", ({ target }) => {
  const turn = target.closest("[data-turn]");
  const charts = document.querySelector(".mediation-charts");
  if (!turn || !charts) return;
  charts.style.setProperty("--cursor", `${(CHART_WIDTH * turn.dataset.turn) / charts.dataset.turns}px`);
});

document.addEventListener("click", ({ target, clientX }) => {
  const chart = target.closest(".mediation-charts svg");
  if (!chart) return;
  const { left, width } = chart.querySelector("rect").getBoundingClientRect();
  const turns = Number(chart.closest("[data-turns]").dataset.turns);
  location.hash = `turn-${Math.min(turns, Math.max(1, Math.round(((clientX - left) / width) * turns)))}`;
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
