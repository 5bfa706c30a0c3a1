// The verdict tiles, the timeline and the ranked bars. Each is also a filter for the others.

const BARS_SHOWN = 6;
const WEAK = ["untested", "self-graded"];
const zeros = () => Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0]));

// `judged` counts only the changes to production code or tests, and shares are of those.
const emptyTally = () => ({ total: 0, verdicts: zeros(), judged: 0, stopped: 0, judgedVerdicts: zeros() });

function tally(changes, namesOf) {
  const tallies = new Map();
  for (const change of changes) {
    for (const name of namesOf(change)) {
      if (!tallies.has(name)) tallies.set(name, emptyTally());
      const counts = tallies.get(name);
      counts.total += 1;
      counts.verdicts[change.verdict] += 1;
      if (!change.counts) continue;
      counts.judged += 1;
      counts.judgedVerdicts[change.verdict] += 1;
      if (data.stopped.includes(change.verdict)) counts.stopped += 1;
    }
  }
  return tallies;
}

function describe(name, { verdicts, stopped, judged }) {
  const parts = VERDICTS.filter((verdict) => verdicts[verdict]).map((verdict) => `${number(verdicts[verdict])} ${verdict}`);
  const rate = judged ? `; ${fraction(stopped, judged)} changes to code or tests stopped` : "";
  return `${name}: ${parts.join(", ") || "no changes"}${rate}`;
}

// A bar of the given size, from 0 to 1, divided among `tones` by their counts.
function stack(size, counts, tones) {
  const segment = (tone) => element("i", { "data-tone": tone, style: { flex: counts[tone] } });
  return element("span", { class: "stack", style: { "--size": size || 0 } }, tones.filter((tone) => counts[tone]).map(segment));
}

const stoppedBar = ({ stopped, judged, judgedVerdicts }) => stack(stopped / judged, judgedVerdicts, data.stopped);
const figure = (part, whole) => element("span", { class: "value" }, `${share(part, whole)} `, muted(`(${fraction(part, whole)})`));

const filterButton = (filter, value, attributes, ...children) =>
  button(
    `${filter}:${value}`,
    { "aria-pressed": state[filter] === value, onclick: () => toggle(filter, value), ...attributes },
    ...children,
  );

function drawTiles(changes) {
  const { verdicts } = tally(changes, () => ["all"]).get("all") ?? emptyTally();
  const shown = VERDICTS.filter((verdict) => data.stopped.includes(verdict) || everything.has(verdict));
  const tile = (verdict) =>
    filterButton(
      "verdict",
      verdict,
      { class: "tile" },
      element("span", {}, element("strong", {}, number(verdicts[verdict])), pill(verdict)),
      element("small", {}, data.verdicts[verdict]),
    );
  fill(byId("verdicts"), shown.map(tile));
}

function drawTimeline(changes) {
  const tallies = tally(changes, (change) => [change.period]);
  const most = Math.max(1, ...[...tallies.values()].map(({ total }) => total));
  const stop = time.names.includes(state.period) ? state.period : time.names.at(-1);
  const column = (name) => {
    const counts = tallies.get(name) ?? emptyTally();
    const { total, verdicts, stopped, judged } = counts;
    const rate = element("span", { class: "value" }, `${share(stopped, judged)} `, muted(`${stopped}/${judged}`));
    return filterButton(
      "period",
      name,
      { class: "period", "aria-label": describe(name, counts), tabindex: name === stop ? 0 : -1 },
      element("span", { class: "plot" }, stack(total / most, verdicts, VERDICTS), element("span", { class: "value" }, number(total))),
      element("span", { class: "name muted" }, name),
      element("span", { class: "plot rate" }, judged > 0 && [stoppedBar(counts), rate]),
    );
  };
  fill(byId("timeline"), time.names.map(column));
}

const expandedBars = new Set();

// Each row is a name, the bar for it, its figure, and the button's attributes.
function drawBars(filter, rows) {
  const expanded = expandedBars.has(filter);
  const shown = rows.filter(({ name }, index) => expanded || index < BARS_SHOWN || name === state[filter]);
  const draw = ({ name, bar, value, attributes }) =>
    filterButton(filter, name, { class: "bar", ...attributes }, element("span", {}, name), element("span", {}, bar), value);
  const onclick = () => {
    if (!expandedBars.delete(filter)) expandedBars.add(filter);
    redraw();
  };
  fill(
    byId(`by-${filter}`),
    shown.map(draw),
    !rows.length && element("p", { class: "muted" }, "None."),
    rows.length > BARS_SHOWN &&
      button(`more:${filter}`, { class: "link", onclick }, expanded ? "Show fewer" : `Show all ${number(rows.length)}`),
  );
}

// The highest share first. One change that was stopped is 100% and says little, so small groups come last.
function drawShares(filter, changes) {
  const isFew = ({ judged }) => judged < data.fewestToRank;
  const rate = ({ stopped, judged }) => stopped / judged;
  const groups = [...tally(changes, FILTERS[filter])].filter(([, counts]) => counts.judged);
  groups.sort(([, a], [, b]) => isFew(a) - isFew(b) || rate(b) - rate(a) || b.judged - a.judged);
  const row = ([name, counts]) => ({
    name,
    bar: stoppedBar(counts),
    value: figure(counts.stopped, counts.judged),
    attributes: { title: describe(name, counts), class: isFew(counts) ? "bar few" : "bar" },
  });
  drawBars(filter, groups.map(row));
}

// A change in which a rule fired was nearly always stopped, so its share would say nothing.
function drawRules(changes) {
  const groups = [...tally(changes, FILTERS.rule)].sort(([, a], [, b]) => b.total - a.total);
  const most = Math.max(...groups.map(([, { total }]) => total));
  const row = ([name, counts]) => ({
    name,
    bar: stack(counts.total / most, counts.verdicts, VERDICTS),
    value: element("span", { class: "value" }, number(counts.total)),
    attributes: { title: describe(name, counts) },
  });
  drawBars("rule", groups.map(row));
}

function drawOwnWord() {
  const weak = (folder) => folder.untested + folder["self-graded"];
  const most = Math.max(...data.folders.map(weak));
  const row = (folder) => ({
    name: folder.name,
    bar: stack(weak(folder) / most, folder, WEAK),
    value: figure(weak(folder), folder.total),
    attributes: { title: WEAK.map((evidence) => `${number(folder[evidence])} ${evidence}`).join(", ") },
  });
  drawBars("area", data.folders.map(row));
}
