// The page's state. It lives in the address, so that a view can be passed on as a link, and Back returns to the last one.

const FILTERS = {
  verdict: (change) => [change.verdict],
  period: (change) => [change.period],
  rule: (change) => change.rules,
  agent: (change) => change.agents,
  folder: (change) => change.folders,
  change: (change) => [change.commit, change.commit.slice(0, state.change.length)],
};
const FILTERS_BY_TAB = { changes: Object.keys(FILTERS), files: ["area"], open: [], tests: [] };
const NO_FILTERS = Object.fromEntries(Object.values(FILTERS_BY_TAB).flat().map((name) => [name, ""]));
const NO_ORDER = { sort: "", order: "" };
const DEFAULTS = { ...NO_FILTERS, ...NO_ORDER, search: "", tab: "changes", page: "1" };
const time = divideTime(data.changes);
const everything = tally(data.changes, FILTERS.verdict);
const state = {};

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(DEFAULTS)) state[name] = given.get(name) ?? value;
  if (!Object.hasOwn(LISTS, state.tab)) state.tab = DEFAULTS.tab;
  if (state.change) data.changes.filter(({ commit }) => commit.startsWith(state.change)).forEach((it) => opened.delete(it));
  redraw();
}

// Go to the list that a link names, and to the row if there is just one.
function arrive() {
  (state.change ? byKey("row:0") ?? byId("panel") : byId("panel")).focus({ preventScroll: true });
  byId("lists").scrollIntoView();
}

function update(changes, { isNewStep = true } = {}) {
  Object.assign(state, { page: "1" }, changes);
  const given = new URLSearchParams(Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]));
  if (`${given}` !== location.hash.slice(1)) history[isNewStep ? "pushState" : "replaceState"](null, "", `#${given}`);
  redraw();
}

function toggle(filter, value) {
  const tab = Object.keys(FILTERS_BY_TAB).find((name) => FILTERS_BY_TAB[name].includes(filter));
  update({ ...(tab !== state.tab && NO_ORDER), tab, change: "", [filter]: state[filter] === value ? "" : value });
  if (filter === "area" && state.area) arrive();
}

const activeFilters = (tab) => FILTERS_BY_TAB[tab].filter((name) => state[name]);
const redraw = () => keepingFocus(draw);

function draw() {
  const found = Object.fromEntries(Object.entries(LISTS).map(([name, list]) => [name, searched(list.rows)]));
  const matching = (...ignored) => {
    const names = activeFilters("changes").filter((name) => !ignored.includes(name));
    return found.changes.filter((change) => names.every((name) => FILTERS[name](change).includes(state[name])));
  };
  // A chart ignores its own filter, so that its other choices stay in view.
  const charted = (filter) => matching(filter, "change");
  drawTiles(charted("verdict"));
  drawTimeline(charted("period"));
  for (const filter of ["agent", "folder"]) drawShares(filter, charted(filter));
  drawRules(charted("rule"));
  drawOwnWord();
  const rows = { ...found, changes: matching(), files: found.files.filter(({ folder }) => [folder, ""].includes(state.area)) };
  drawTabs(rows);
  drawFilters();
  drawList(LISTS[state.tab], rows[state.tab]);
}

function drawTabs(rows) {
  const tab = ([name, list]) => {
    const selected = name === state.tab;
    const onclick = () => update({ tab: name, ...NO_ORDER });
    const attributes = { role: "tab", "aria-selected": selected, "aria-controls": "panel", tabindex: selected ? 0 : -1 };
    return button(`tab:${name}`, { ...attributes, onclick }, `${list.title} `, muted(number(rows[name].length)));
  };
  fill(byId("tabs"), Object.entries(LISTS).map(tab));
  byId("panel").setAttribute("aria-label", LISTS[state.tab].title);
  for (const note of document.querySelectorAll("[data-tab]")) note.hidden = note.dataset.tab !== state.tab;
  if (byId("search").value !== state.search) byId("search").value = state.search;
}

function drawFilters() {
  const remover = (name) => {
    const value = name === "change" ? state.change.slice(0, 8) : state[name];
    const attributes = { class: "plain", "aria-label": `Remove the filter ${name}: ${value}` };
    return button(`remove:${name}`, { ...attributes, onclick: () => update({ [name]: "" }) }, muted(`${name}: `), `${value} \u00d7`);
  };
  const active = activeFilters(state.tab);
  const clear = button("remove:all", { class: "link", onclick: () => update(NO_FILTERS) }, "Clear all");
  fill(byId("filters"), active.map(remover), active.length > 1 && clear);
}

function readOut(event) {
  const legend = `Changes in each ${time.unit} (UTC), and the share stopped. Choose a bar or tile to filter.`;
  fill(byId("readout"), event?.target.closest(".period")?.getAttribute("aria-label") ?? legend);
}

// A whole search is one step back, however many keys it took.
const searchFor = (text) => update({ search: text, change: "" }, { isNewStep: !text || !state.search });

function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash !== location.hash) history.pushState(null, "", link.hash);
  readAddress();
  arrive();
}

function pressKey(event) {
  const isSearching = event.target === byId("search");
  if (event.key === "Escape") {
    if (isSearching) searchFor("");
    else closeRowAround(event.target);
  }
  if (event.key === "/" && !isSearching) {
    event.preventDefault();
    byId("search").focus();
  }
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
}

for (const name of ["pointerover", "pointerleave", "focusin"]) byId("timeline").addEventListener(name, readOut);
moveWithArrows(byId("timeline"));
moveWithArrows(byId("tabs"));
byId("search").addEventListener("input", (event) => searchFor(event.target.value));
byId("theme").addEventListener("click", switchTheme);
addEventListener("click", followLink);
addEventListener("keydown", pressKey);
addEventListener("popstate", readAddress);
readAddress();
readOut();
if (state.change || state.tab !== DEFAULTS.tab) arrive();
