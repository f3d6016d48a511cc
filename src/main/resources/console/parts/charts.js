// Charts as SVG. They are drawn from rounded numbers; each mark's title has the exact one.
import { h, svg } from "../core/dom.js";
import { decimal, plural } from "../core/format.js";

const HEIGHT = 150;
const MARGIN = { left: 52, right: 10, top: 10, bottom: 24 };
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** A round number at or above the value, whose half is round too. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= value);
}

/** Drawn at about the size that it is shown at, so that its text stays readable on a phone. */
function frame(label, max, ticks, marks) {
  const width = Math.max(280, document.querySelector("main").clientWidth - 88);
  const top = ceiling(max);
  const x = (share) => MARGIN.left + share * (width - MARGIN.left - MARGIN.right);
  const y = (value) => HEIGHT - MARGIN.bottom - (value / top) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": label },
    [0, top / 2, top].map((value) => [
      svg("line", { class: "grid", x1: x(0), x2: x(1), y1: y(value), y2: y(value) }),
      svg(
        "text",
        { x: x(0) - 8, y: y(value) + 4, "text-anchor": "end" },
        value && (value < 1e-4 || value >= 1e15) ? value.toExponential(0) : short.format(value),
      ),
    ]),
    ticks.map(([share, text]) =>
      svg(
        "text",
        { x: x(share), y: HEIGHT - 5, "text-anchor": share === 0 ? "start" : share === 1 ? "end" : "middle" },
        text,
      ),
    ),
    marks(x, y),
  );
}

export function activityChart(minutes) {
  const total = (field) => minutes.reduce((sum, minute) => sum + minute[field], 0);
  const clock = (minute) => new Date(minute.start).toLocaleTimeString("en-GB", { timeStyle: "short" });
  const max = Math.max(2, ...minutes.map((minute) => minute.completed + minute.failed));
  const ticks = [
    [0, clock(minutes[0])],
    [0.5, clock(minutes[minutes.length >> 1])],
    [1, "now"],
  ];
  const bars = (x, y) =>
    minutes.map((minute, i) => {
      const place = { x: x(i / minutes.length), width: (x(1 / minutes.length) - x(0)) * 0.75 };
      const both = minute.completed + minute.failed;
      return svg(
        "g",
        {},
        svg("title", {}, `${clock(minute)}: ${decimal(minute.completed)} completed, ${decimal(minute.failed)} failed`),
        svg("rect", { ...place, class: "completed", y: y(minute.completed), height: y(0) - y(minute.completed) }),
        svg("rect", { ...place, class: "failed", y: y(both), height: y(0) - y(minute.failed) }),
      );
    });
  return [
    h(
      "p",
      { class: "legend" },
      h("span", { class: "completed" }, `${decimal(total("completed"))} completed`),
      h("span", { class: "failed" }, plural(total("failed"), "failed attempt")),
    ),
    frame("Completed jobs and failed attempts in each minute of the last hour", max, ticks, bars),
  ];
}

/** A balance holds until the next snapshot, so the line is made of steps. */
export function stepChart(label, snapshots, field) {
  const days = snapshots.map((snapshot) => Date.parse(snapshot.date));
  const share = (i) => (days[i] - days[0]) / ((days.at(-1) - days[0]) * 1.03 || 1);
  const values = snapshots.map((snapshot) => Number(snapshot[field]));
  const ticks = [[0, snapshots[0].date], ...(days.length > 1 ? [[1, snapshots.at(-1).date]] : [])];
  return frame(label, Math.max(...values) || 2, ticks, (x, y) => {
    const moves = values.map((value, i) => (i ? `H${x(share(i))}V${y(value)}` : `M${x(0)} ${y(value)}`));
    const line = `${moves.join("")}H${x(1)}`;
    return [
      svg("path", { class: "area", d: `${line}V${y(0)}H${x(0)}Z` }),
      svg("path", { class: "line", d: line }),
      snapshots.length <= 200 &&
        snapshots.map((snapshot, i) =>
          svg(
            "circle",
            { cx: x(share(i)), cy: y(values[i]), r: 3.5 },
            svg("title", {}, `${snapshot.date}: ${decimal(snapshot[field])}`),
          ),
        ),
    ];
  });
}
