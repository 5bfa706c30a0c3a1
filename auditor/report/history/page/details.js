// What a row opens into: a change's findings, an open item, a file's weak statements, or a test's story.

const walked = new Set(data.changes.map(({ commit }) => commit));
const heading = (text) => element("h3", {}, text);
const pile = (...children) => element("div", { class: "pile" }, children);
const labelled = (label, ...children) => element("p", {}, element("strong", {}, `${label} `), children);
const whatToDo = (remedy) => labelled("What to do:", prose(remedy));

// The first few of a list, and a button for the rest. Those that match the search come first, unless `inOrder`.
function some(items, limit, draw, { inOrder = false, style = "pile" } = {}) {
  if (!items.length) return null;
  const words = searchWords();
  const found = new Set(items.filter((item) => words.some((word) => textOf(item).includes(word))));
  const ordered = inOrder ? items : [...found, ...items.filter((item) => !found.has(item))];
  const hidesAMatch = inOrder && items.slice(limit).some((item) => found.has(item));
  const first = hidesAMatch || items.length === limit + 1 ? items.length : limit;
  const box = element("div", { class: style }, ordered.slice(0, first).map(draw));
  const onclick = ({ currentTarget }) => {
    const rest = element("div", { class: "pile tight", tabindex: -1 }, ordered.slice(first).map(draw));
    currentTarget.replaceWith(rest);
    rest.focus({ preventScroll: true });
  };
  if (items.length > first) box.append(button(undefined, { class: "link", onclick }, `and ${number(items.length - first)} more`));
  return box;
}

const names = (items) => some(items, 3, (name) => element("div", {}, code(name)), { style: "pile tight" });
const listing = (lines) => some(lines, 20, (line) => element("div", {}, line || " "), { inOrder: true, style: "listing mono" });

function quotes({ check = [], before, after }) {
  const side = (tone, name, lines) =>
    lines.length > 0 && element("div", { class: tone }, heading(name), element("pre", {}, lines.join("\n")));
  const lost = side("before", "lost check", check);
  const edit = [side("before", "before", before), side("after", "after", after)].filter(Boolean);
  const beside = (...sides) => sides.some(Boolean) && element("div", { class: "sides" }, sides);
  return before.length ? [lost, beside(...edit)] : beside(lost, ...edit);
}

function lossRow(loss) {
  const place = element("code", { class: "muted" }, loss.place);
  return pile(element("p", { class: "loss" }, code(loss.test), " ", prose(loss.detail), ". ", place), quotes(loss));
}

function findingCard(finding) {
  const { rule, standing, message, remedy, place, lines, losses, tests } = finding;
  return element(
    "article",
    { class: "finding pile", "data-tone": standing },
    labelled(`${standing}: ${rule}`, element("code", { class: "muted" }, place)),
    element("p", {}, prose(message)),
    quotes(finding),
    losses.length === 1 && message.includes(losses[0].test) ? quotes(losses[0]) : some(losses, 3, lossRow),
    listing(lines),
    names(tests),
    whatToDo(remedy),
  );
}

function symbolRow({ name, evidence, chain }) {
  const path = chain.length > 0 && element("small", { class: "mono" }, chain.join(" \u2192 "));
  return element("div", { class: "symbol" }, pill(evidence), element("div", {}, code(name), path));
}

function changeDetails({ remarks, range, findings, symbols, processes }) {
  return [
    remarks.map((remark) => element("p", {}, prose(remark))),
    some(findings, 10, findingCard) ?? element("p", { class: "muted" }, "No findings."),
    symbols.length > 0 && [heading("Changed symbols, and how a test reaches each"), some(symbols, 8, symbolRow)],
    processes.length > 0 && element("p", {}, muted("Written by "), processes.join(", ")),
    range && element("p", {}, muted("To repeat: "), code(`auditor check --base ${range[0]} --head ${range[1]}`)),
  ];
}

function commitLink(commit) {
  const short = code(commit.slice(0, 8));
  return walked.has(commit) ? element("a", { href: `#change=${commit}`, title: "Show this change" }, short) : short;
}

const eventCell = (event) => event && [`${event.date} `, commitLink(event.commit), element("small", {}, event.who)];
const eventLine = (what, { date, commit, who }, ...rest) =>
  labelled(what, `on ${date} UTC in `, commitLink(commit), muted(` by ${who}. `), rest);

function openDetails({ place, detail, reason, remedy, tests, since }) {
  return element(
    "article",
    { class: "finding pile" },
    labelled("At", code(place)),
    since ? eventLine("Began", since) : element("p", {}, "It began before this history."),
    since?.loss ? lossRow(since.loss) : element("p", {}, tests.length ? "Reached only by tests born with it:" : ["Today ", prose(detail), "."]),
    names(tests),
    reason && labelled("Reason:", reason),
    whatToDo(remedy),
  );
}

function fileDetails({ path, weak }) {
  const statement = ({ line, text, evidence, reason, commit }) =>
    element(
      "div",
      { class: "symbol" },
      pill(evidence),
      element("div", {}, code(text), element("small", {}, code(line ? `${path}:${line}` : path), " from ", commitLink(commit), `: ${reason}`)),
    );
  const bySymbol = new Map(weak.map(({ symbol }) => [symbol, []]));
  for (const each of weak) bySymbol.get(each.symbol).push(each);
  const symbols = [...bySymbol].sort(([, a], [, b]) => b.length - a.length);
  const card = ([symbol, statements]) =>
    element("article", { class: "finding pile" }, labelled(symbol, muted(plural(statements.length, "statement"))), some(statements, 3, statement));
  return [
    whatToDo("Write a property for these from what the code should do, and have it reviewed. `auditor ledger --help` shows how."),
    some(symbols, 8, card),
  ];
}

const EVENT_NAMES = {
  born: "Born",
  moved: "Renamed or moved",
  tidied: "Tidied",
  changed: "Changed",
  support: "Changed through what it uses",
  weakened: "Weakened",
};

const eventName = ({ kind, loss }) => (loss && !loss.isCertain ? "Perhaps weakened" : EVENT_NAMES[kind]);

function testDetails({ events, isOlder, formerly }) {
  const told = (event) =>
    pile(eventLine(eventName(event), event, !event.loss && event.detail), names(event.through), event.loss && lossRow(event.loss));
  return [
    isOlder && element("p", {}, "It is older than this history."),
    some(events, 12, told, { inOrder: true }),
    formerly.length > 0 && [heading("Formerly"), names(formerly)],
  ];
}
