// Draws each parts/chart.html. A module, so that it runs once however many charts include it.

const dark = matchMedia("(prefers-color-scheme: dark)");
let loading;

function added(tag, properties) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), properties, { onload, onerror }));
  });
}

// Plotly adds its rules to the sheet with this id if there is one. Otherwise it would need inline styles allowed.
function loadPlotly(src) {
  const sheet = { id: "plotly.js-style-global", rel: "stylesheet", href: new URL("charts.css", import.meta.url) };
  return (loading ??= added("link", sheet).then(() => added("script", { src })));
}

function themed(plot) {
  const style = getComputedStyle(plot);
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const { data, layout } = JSON.parse(plot.dataset.figure, (key, value) => (key === "color" && colour(`chart-${value}`)) || value);
  const axis = { fixedrange: true, automargin: true, zeroline: false, gridcolor: colour("line"), linecolor: colour("line") };
  return {
    data,
    layout: {
      font: { family: style.fontFamily, size: 12, color: colour("muted") },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      margin: { t: 8, r: 8, b: 8, l: 8 },
      showlegend: data.length > 1,
      legend: { orientation: "h", traceorder: "normal", x: 0, y: 1, yanchor: "bottom" },
      hovermode: "closest",
      hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("ink") }, namelength: -1 },
      dragmode: false,
      ...layout,
      xaxis: { ...axis, showgrid: false, showline: true, nticks: Math.max(3, Math.floor(plot.clientWidth / 70)), ...layout.xaxis },
      yaxis: { ...axis, rangemode: "tozero", ...layout.yaxis },
    },
    config: { displayModeBar: false, responsive: true },
  };
}

export async function draw(plot) {
  try {
    await loadPlotly(plot.dataset.plotly);
  } catch {
    plot.hidden = true;
    plot.parentElement.querySelector("details").open = true;
    return;
  }
  await Plotly.react(plot, themed(plot));
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", ({ points: [{ customdata }] }) => customdata && location.assign(customdata));
}

const drawAll = (selector) => document.querySelectorAll(selector).forEach(draw);
drawAll(".plot");
dark.addEventListener("change", () => drawAll(".plot"));
document.addEventListener("htmx:afterSettle", () => drawAll(".plot:not(.js-plotly-plot)"));
