// Draws each [data-chart] element from the JSON in its data-points, and again when the theme changes.

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

const plots = new Map();
const sizes = new ResizeObserver((entries) => {
  for (const { target } of entries) plots.get(target)?.setSize(sizeOf(target));
});
const sizeOf = (place) => ({ width: place.clientWidth, height: Number(place.dataset.height ?? 210) });
const written = (value, digits) =>
  value?.toLocaleString(document.documentElement.lang, { maximumFractionDigits: digits }) ?? "–";

// Each kind turns its JSON into uPlot's columns, the series after the first, and further options.
const kinds = {
  history(points, label) {
    const columns = [0, 1, 2, 3].map((column) => points.map((point) => point[column]));
    const edge = { stroke: "transparent", class: "edge", points: { show: false } };
    return {
      columns,
      series: [{ label, stroke: colour("accent"), width: 2 }, edge, edge],
      bands: [{ series: [3, 2], fill: colour("band") }],
      y: { dir: -1 }, // a better place is a lower number, and belongs higher up
    };
  },
  times: (times, label) => ({
    columns: [times.map((_, move) => move + 1), times],
    series: [{ label, stroke: colour("accent"), fill: colour("band"), points: { show: false } }],
  }),
  // {x: [...], lines: [{label, values}]}
  lines: ({ x, lines }) => ({
    columns: [x, ...lines.map((line) => line.values)],
    series: lines.map(({ label }, n) => ({ label, stroke: colour(`line-${n % 6}`), width: 2, dash: n < 6 ? [] : [6, 4] })),
  }),
};

function drawChart(place, data = JSON.parse(place.dataset.points)) {
  const { columns, series, bands, y } = kinds[place.dataset.chart](data, place.dataset.y);
  const line = { stroke: colour("line"), width: 1 };
  const axis = { stroke: colour("quiet"), grid: line, ticks: line, values: (_, ticks) => ticks.map((t) => written(t, 2)) };
  const wholeSteps = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((step) => [step, 2 * step, 5 * step]);
  const options = {
    ...sizeOf(place),
    series: [{ label: place.dataset.x }, ...series].map((one) => ({ value: (_, v) => written(v, 2), ...one })),
    bands,
    scales: { x: { time: false }, y: y ?? {} },
    axes: [{ ...axis, incrs: wholeSteps, size: 32 }, { ...axis, size: 58 }],
  };
  plots.get(place)?.destroy();
  plots.set(place, Object.assign(new uPlot(options, columns, place), { source: data }));
  sizes.observe(place);
}

function drawNew() {
  for (const [place, plot] of plots) {
    if (place.isConnected) continue;
    plot.destroy();
    plots.delete(place);
    sizes.unobserve(place);
  }
  for (const place of document.querySelectorAll("[data-chart][data-points]")) {
    if (!plots.has(place)) drawChart(place);
  }
}

drawNew();
document.addEventListener("htmx:afterSettle", drawNew);
document.addEventListener("themechange", () => plots.forEach((plot, place) => drawChart(place, plot.source)));
