// The verdict tiles, the timeline and the trends. Each is also a filter for the others.

const MOST_PERIODS = 80;
const BARS_SHOWN = 6;
const DAY = 24 * 3600 * 1000;
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);
const mondayOf = (date) => isoDay(Date.parse(date) - ((new Date(date).getUTCDay() + 6) % 7) * DAY);
const PERIODS = [
  { unit: "day", days: 1, of: (date) => date },
  { unit: "week", days: 7, of: mondayOf },
  { unit: "month", days: 30, of: (date) => date.slice(0, 7) },
  { unit: "quarter", days: 91, of: (date) => `${date.slice(0, 4)} Q${Math.ceil(date.slice(5, 7) / 3)}` },
  { unit: "year", days: 365, of: (date) => date.slice(0, 4) },
];

// Give each change its period, by the finest unit whose bars are few enough and mostly filled.
function divideTime(changes) {
  if (!changes.length) return { unit: "day", names: [] };
  const dates = [...new Set(changes.map((change) => change.date))].sort();
  const [first, last] = [Date.parse(dates[0]), Date.parse(dates.at(-1))];
  const bars = (days) => (last - first) / DAY / days;
  const suits = ({ days, of }) => bars(days) < Math.min(MOST_PERIODS, Math.max(12, 1.5 * new Set(dates.map(of)).size));
  const { unit, days, of } = PERIODS.find(suits) ?? PERIODS.at(-1);
  for (const change of changes) change.period = of(change.date);
  const names = new Set(dates.map(of));
  // A commit's date can be anything, so empty periods are added only when there is room for them.
  if (bars(days) < MOST_PERIODS) {
    for (let time = first; time < last; time += Math.ceil(days / 2) * DAY) names.add(of(isoDay(time)));
  }
  return { unit, names: [...names].sort() };
}

const emptyTally = () => ({ total: 0, stopped: 0, ...Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) });

function tally(changes, namesOf) {
  const tallies = new Map();
  for (const change of changes) {
    for (const name of namesOf(change)) {
      if (!tallies.has(name)) tallies.set(name, emptyTally());
      const counts = tallies.get(name);
      counts.total += 1;
      counts[change.verdict] += 1;
      if (data.stopped.includes(change.verdict)) counts.stopped += 1;
    }
  }
  return tallies;
}

function describe(name, counts) {
  const parts = VERDICTS.filter((verdict) => counts[verdict]).map((verdict) => `${number(counts[verdict])} ${verdict}`);
  return `${name}: ${parts.join(", ") || "no changes"}`;
}

const segments = (counts, dimension, most, verdicts = VERDICTS) =>
  verdicts.filter((verdict) => counts[verdict]).map((verdict) =>
    element("i", { "data-tone": verdict, style: { [dimension]: `${(100 * counts[verdict]) / most}%` } }),
  );

const filterButton = (filter, value, attributes, ...children) =>
  button(
    `${filter}:${value}`,
    { "aria-pressed": state[filter] === value, onclick: () => toggle(filter, value), ...attributes },
    ...children,
  );

function drawTiles(changes) {
  const counts = tally(changes, () => ["all"]).get("all") ?? emptyTally();
  const shown = VERDICTS.filter((verdict) => data.stopped.includes(verdict) || everything.has(verdict));
  const tile = (verdict) =>
    filterButton(
      "verdict",
      verdict,
      { class: "tile" },
      pill(verdict),
      element("span", {}, element("strong", {}, number(counts[verdict])), " ", muted(share(counts[verdict], counts.total))),
      element("small", {}, data.verdicts[verdict]),
    );
  fill(byId("verdicts"), shown.map(tile));
}

function drawTimeline(changes) {
  const tallies = tally(changes, (change) => [change.period]);
  const periods = time.names.map((name) => ({ name, counts: tallies.get(name) ?? emptyTally() }));
  const most = Math.max(1, ...periods.map(({ counts }) => counts.total));
  const stop = time.names.includes(state.period) ? state.period : time.names.at(-1);
  const column = ({ name, counts }) =>
    filterButton(
      "period",
      name,
      { class: "period", "aria-label": describe(name, counts), tabindex: name === stop ? 0 : -1 },
      segments(counts, "height", most),
    );
  const step = Math.ceil(periods.length / 8);
  const label = ({ name }, index) => {
    const shown = index % step === 0 && periods.length - index > step / 2;
    return element("span", { class: index % (3 * step) ? "minor" : undefined }, shown && name);
  };
  const rate = ({ counts }) => element("div", {}, segments(counts, "height", counts.total, data.stopped));
  const scale = (...marks) => element("div", { class: "scale" }, marks.map((mark) => element("span", {}, mark)));
  fill(
    byId("timeline"),
    scale(number(most), "changes", "0"),
    element("div", { class: "periods" }, periods.map(column)),
    element("div", { class: "axis", "aria-hidden": true }, periods.map(label)),
    scale("100%", "stopped", "0%"),
    element("div", { class: "rates", "aria-hidden": true }, periods.map(rate)),
  );
}

const expandedTrends = new Set();

function drawTrend(filter, changes) {
  const rows = [...tally(changes, FILTERS[filter])].sort(([, a], [, b]) => b.total - a.total);
  const expanded = expandedTrends.has(filter);
  const shown = rows.filter(([name], index) => expanded || index < BARS_SHOWN || name === state[filter]);
  const bar = ([name, counts]) => {
    // A change in which a rule fired was nearly always stopped, so its share would say nothing.
    const rate = filter === "rule" ? "" : share(counts.stopped, counts.total);
    const title = describe(name, counts) + (rate && `; ${rate} stopped`);
    return filterButton(
      filter,
      name,
      { class: "bar", title, "aria-label": title },
      element("span", {}, name),
      element("span", { class: "stack" }, segments(counts, "width", rows[0][1].total)),
      element("span", {}, rate && muted(`${rate} of `), number(counts.total)),
    );
  };
  const onclick = () => {
    if (!expandedTrends.delete(filter)) expandedTrends.add(filter);
    update({ page: state.page });
  };
  fill(
    byId(`by-${filter}`),
    shown.map(bar),
    !rows.length && element("p", { class: "muted" }, "None."),
    rows.length > BARS_SHOWN &&
      button(`more:${filter}`, { class: "link", onclick }, expanded ? "Show fewer" : `Show all ${number(rows.length)}`),
  );
}
