// The page's state. It lives in the address, so that a filtered view can be passed on as a link.

const FILTERS = {
  verdict: (change) => [change.verdict],
  period: (change) => [change.period],
  rule: (change) => change.rules,
  agent: (change) => change.agents,
  folder: (change) => change.folders,
};
const NO_FILTERS = { ...Object.fromEntries(Object.keys(FILTERS).map((name) => [name, ""])), search: "", sort: "", order: "" };
const DEFAULTS = { ...NO_FILTERS, tab: "changes", page: "1" };
const time = divideTime(data.changes);
const everything = tally(data.changes, FILTERS.verdict);
const state = {};

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(DEFAULTS)) state[name] = given.get(name) ?? value;
  if (!Object.hasOwn(LISTS, state.tab)) state.tab = DEFAULTS.tab;
  draw();
}

function update(changes) {
  Object.assign(state, { page: "1" }, changes);
  keepingFocus(draw);
  const given = new URLSearchParams(Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]));
  history.replaceState(null, "", `#${given}`);
}

function toggle(filter, value) {
  const leaving = state.tab === "changes" ? {} : { tab: "changes", search: "", sort: "" };
  update({ ...leaving, [filter]: state[filter] === value ? "" : value });
}

const activeFilters = () => Object.keys(FILTERS).filter((name) => state[name]);

function draw() {
  const list = LISTS[state.tab];
  const found = searched(list);
  const changes = state.tab === "changes" ? found : data.changes;
  // A chart ignores its own filter, so that its other choices stay in view.
  const matching = (ignored) => {
    const names = activeFilters().filter((name) => name !== ignored);
    return changes.filter((change) => names.every((name) => FILTERS[name](change).includes(state[name])));
  };
  drawTiles(matching("verdict"));
  drawTimeline(matching("period"));
  for (const filter of ["rule", "agent", "folder"]) drawTrend(filter, matching(filter));
  drawControls();
  drawList(list, state.tab === "changes" ? matching() : found);
}

function drawControls() {
  const tab = ([name, list]) => {
    const selected = name === state.tab;
    const onclick = () => update({ tab: name, search: "", sort: "", order: "" });
    const attributes = { role: "tab", "aria-selected": selected, "aria-controls": "panel", tabindex: selected ? 0 : -1 };
    return button(`tab:${name}`, { ...attributes, onclick }, `${list.title} `, muted(number(list.rows.length)));
  };
  const remover = (name) => {
    const attributes = { class: "plain", "aria-label": `Remove the filter ${name}: ${state[name]}` };
    const onclick = () => update({ [name]: "" });
    return button(`remove:${name}`, { ...attributes, onclick }, muted(`${name}: `), `${state[name]} \u00d7`);
  };
  fill(byId("tabs"), Object.entries(LISTS).map(tab));
  fill(byId("filters"), state.tab === "changes" && activeFilters().map(remover));
  byId("panel").setAttribute("aria-label", LISTS[state.tab].title);
  byId("today").hidden = state.tab === "changes";
  if (byId("search").value !== state.search) byId("search").value = state.search;
}

function readOut(event) {
  fill(byId("readout"), event?.target.closest(".period")?.getAttribute("aria-label") ?? `One bar for each ${time.unit}. Choose any bar or tile to filter.`);
}

for (const name of ["pointerover", "pointerleave", "focusin"]) byId("timeline").addEventListener(name, readOut);
moveWithArrows(byId("timeline"));
moveWithArrows(byId("tabs"));
byId("search").addEventListener("input", (event) => update({ search: event.target.value }));
byId("theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") update(NO_FILTERS);
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
addEventListener("hashchange", readAddress);
readAddress();
readOut();
