// Draws each plot when it comes into view, and sorts and filters tables.
(() => {
  const axis = {
    automargin: true, showline: true, linecolor: "#9ca3af", gridcolor: "#eceff3", zeroline: false,
    ticks: "outside", ticklen: 3, exponentformat: "power", minexponent: 6, minorloglabels: "complete",
    title: { standoff: 6, font: { size: 12 } },
  };
  const template = {
    layout: {
      font: { family: getComputedStyle(document.body).fontFamily, size: 11.5, color: "#4b5563" },
      margin: { l: 10, r: 14, t: 24, b: 10 },
      xaxis: { ...axis, hoverformat: ".5~g" },
      yaxis: { ...axis, hoverformat: ".4~g" },
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal" },
      hoverlabel: { bgcolor: "#fff", bordercolor: "#9ca3af", namelength: -1, font: { color: "#1b2430" } },
    },
  };
  // Cursors stand on an axis of their own, so that they keep their height under any zoom.
  const cursorAxis = { overlaying: "y", range: [0, 1], fixedrange: true, visible: false };
  const config = {
    responsive: true,
    modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "resetScale2d", "toImage"]],
    displaylogo: false,
    showTips: false,
    typesetMath: false,
  };

  async function draw(box) {
    inView.unobserve(box);
    const { data, layout } = JSON.parse(box.nextElementSibling.textContent);
    await Plotly.newPlot(box, data, { template, yaxis2: { ...cursorAxis }, ...layout }, config);
    if (layout.meta?.spectrum) followClicks(box, layout.shapes);
  }

  // A click marks the harmonics of a line. A shift-click marks sidebands of it at that spacing.
  function followClicks(box, fixed) {
    let carrier;
    const upright = (x, text) => ({
      type: "line", yref: "paper", x0: x, x1: x, y0: 0, y1: 0.8,
      line: { color: "#1b2430", width: 1, dash: "dot" },
      label: { text, textposition: "end", textangle: 0, yanchor: "bottom", font: { size: 10 } },
    });
    box.on("plotly_click", ({ points: [{ x }], event }) => {
      const sidebands = event.shiftKey && carrier && x !== carrier;
      const spacing = Math.abs(x - carrier);
      carrier = sidebands ? carrier : x === carrier ? undefined : x;
      const marks = sidebands
        ? [-3, -2, -1, 0, 1, 2, 3].map((k) => [carrier + k * spacing, k === 1 ? `Δ ${spacing.toPrecision(4)}` : ""])
        : Array.from({ length: carrier ? 12 : 0 }, (_, k) => [(k + 1) * x, k ? `${k + 1}×` : x.toPrecision(4)]);
      // With the range held, marks beyond the data do not stretch the axis.
      const range = box.layout.xaxis.range.slice();
      Plotly.relayout(box, { shapes: [...fixed, ...marks.map((mark) => upright(...mark))], "xaxis.range": range });
    });
  }

  const inView = new IntersectionObserver(
    (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
    { rootMargin: "600px" },
  );
  document.querySelectorAll(".plot").forEach((box) => inView.observe(box));
  addEventListener("beforeprint", () => document.querySelectorAll("[open] .plot:empty, header .plot:empty").forEach(draw));

  const unfold = (hash) => document.getElementById(hash.slice(1))?.setAttribute("open", "");
  addEventListener("click", ({ target }) => target.hash && unfold(target.hash));
  unfold(location.hash);

  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  for (const figure of document.querySelectorAll("figure.table")) {
    const body = figure.querySelector("tbody");
    const rows = [...body.rows];
    figure.querySelector("input")?.addEventListener("input", ({ target }) => {
      const wanted = target.value.toLowerCase();
      const matches = (cell) => cell.textContent.toLowerCase().includes(wanted);
      rows.forEach((row) => (row.hidden = ![...row.cells].some(matches)));
    });
    // Clicks on a heading go from ascending to descending, and then back to the report's order.
    figure.querySelector("thead").addEventListener("click", ({ target: heading }) => {
      const order = { ascending: "descending", descending: null }[heading.ariaSort];
      figure.querySelectorAll("th").forEach((other) => (other.ariaSort = null));
      heading.ariaSort = order === undefined ? "ascending" : order;
      const sign = { ascending: 1, descending: -1 }[heading.ariaSort] ?? 0;
      const text = (row) => row.cells[heading.cellIndex].textContent;
      const compare = (a, b) => (a === "–") - (b === "–") || sign * (isNaN(a - b) ? byText(a, b) : a - b);
      body.append(...(sign ? [...rows].sort((a, b) => compare(text(a), text(b))) : rows));
    });
  }
})();
