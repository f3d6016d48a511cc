// A workflow's steps: as a graph where that fits the page, and otherwise stage by stage.
import { href } from "../core/address.js";
import { h, svg } from "../core/dom.js";
import { standingOf, toneOf } from "./layout.js";
import { stageList } from "./stages.js";

const NODE = { leastWidth: 168, height: 52 };
const GAP = { x: 48, y: 16 };
const PAD = 4;
const MOST_ROWS = 6;
const ruler = document.createElement("canvas").getContext("2d");

/** Names are never cut, since two may differ only at their ends. */
function nodeWidth(steps) {
  ruler.font = `600 13px ${getComputedStyle(document.body).fontFamily}`;
  return Math.max(NODE.leastWidth, ...steps.map(({ name }) => Math.ceil(ruler.measureText(name).width) + 24));
}

/** Each step's stage is one past the furthest step that it needs. */
function stagesOf(steps) {
  const byName = new Map(steps.map((step) => [step.name, step]));
  const depths = new Map();
  const depthOf = (name) => {
    if (!depths.has(name)) depths.set(name, 1 + Math.max(-1, ...(byName.get(name).needs ?? []).map(depthOf)));
    return depths.get(name);
  };
  const stages = [];
  for (const step of steps) {
    stages[depthOf(step.name)] ??= [];
    stages[depthOf(step.name)].push(step);
  }
  return stages;
}

function edge(from, to) {
  const [x1, y1, x2, y2] = [from.x + from.width, from.y + NODE.height / 2, to.x, to.y + NODE.height / 2];
  const bend = GAP.x * 0.6;
  const d = `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`;
  return svg("path", { class: "edge", d, "marker-end": "url(#arrow)" });
}

function node({ x, y, width }, step) {
  const standing = standingOf(step);
  const attributes = {
    class: `node ${toneOf(standing)}`,
    href: step.jobId && href("job", { id: step.jobId }),
    "data-key": step.name,
  };
  return svg(
    step.jobId ? "a" : "g",
    attributes,
    svg("title", {}, `${step.name}: ${standing}`),
    svg("rect", { x, y, width, height: NODE.height, rx: 9 }),
    svg("text", { x: x + 12, y: y + 22, class: "name" }, step.name),
    svg(
      "text",
      { x: x + 12, y: y + 40, class: "state" },
      standing,
      step.optional && " · optional",
      step.undo?.state === "completed" && " · undone",
    ),
  );
}

export function workflowGraph({ id, steps }) {
  const stages = stagesOf(steps);
  const rows = Math.max(...stages.map((stage) => stage.length));
  const each = nodeWidth(steps);
  const width = 2 * PAD + stages.length * (each + GAP.x) - GAP.x;
  const height = 2 * PAD + rows * (NODE.height + GAP.y) - GAP.y;
  if (rows > MOST_ROWS || width > document.querySelector("main").clientWidth - 88) return stageList(id, stages);

  const places = new Map(
    stages.flatMap((stage, column) =>
      stage.map((step, row) => [
        step.name,
        {
          width: each,
          x: PAD + column * (each + GAP.x),
          y: PAD + (row + (rows - stage.length) / 2) * (NODE.height + GAP.y),
        },
      ]),
    ),
  );
  return h(
    "div",
    { class: "graph" },
    svg(
      "svg",
      { width, height, role: "group", "aria-label": "Steps" },
      svg(
        "marker",
        { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
        svg("path", { d: "M0 0L8 4L0 8Z" }),
      ),
      steps.map((step) => (step.needs ?? []).map((need) => edge(places.get(need), places.get(step.name)))),
      steps.map((step) => node(places.get(step.name), step)),
    ),
  );
}
