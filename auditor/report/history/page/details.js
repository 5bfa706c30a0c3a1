// What a row opens into: a change's findings and graph paths, or a test's story.

const heading = (text) => element("h3", {}, text);
const block = (lines) => lines.length > 0 && element("pre", {}, lines.join("\n"));
const side = (name, lines) => lines.length > 0 && element("div", { class: name }, heading(name), block(lines));
const rest = (shown, total) =>
  total > shown.length && element("p", { class: "muted" }, `${number(total - shown.length)} more in the JSON report.`);

function findingCard({ rule, standing, message, place, before, after, evidence, tests }) {
  const sides = [side("before", before), side("after", after)].filter(Boolean);
  return element(
    "article",
    { class: "finding", "data-tone": standing },
    element("p", {}, element("strong", {}, `${standing}: ${rule} `), element("code", { class: "muted" }, place)),
    element("p", {}, message.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part))),
    sides.length > 0 && element("div", { class: "sides" }, sides),
    block(evidence),
    tests && !message.includes(tests) && element("p", { class: "mono muted" }, tests),
  );
}

function symbolRow([name, evidence, chain]) {
  const path = chain.length > 0 && element("small", { class: "mono" }, chain.join(" \u2192 "));
  return element("div", { class: "symbol" }, pill(evidence), element("div", {}, element("code", {}, name), path));
}

function changeDetails(change) {
  const { range, findings, symbols } = change;
  return [
    change.remarks.map((remark) => element("p", {}, remark)),
    findings.length ? findings.map(findingCard) : element("p", { class: "muted" }, "No findings."),
    rest(findings, change.findingCount),
    symbols.length > 0 && [heading("Changed symbols, and how a test reaches each"), ...symbols.map(symbolRow)],
    rest(symbols, change.symbolCount),
    change.processes.length > 0 && element("p", {}, muted("Written by "), change.processes.join(", ")),
    range && element("p", {}, muted("To repeat: "), element("code", {}, `auditor check --base ${range[0]} --head ${range[1]}`)),
  ];
}

function commitLink({ commit, date }) {
  const onclick = () => update({ ...NO_FILTERS, tab: "changes", search: commit });
  return button(undefined, { class: "link", title: `Show the change ${commit}`, onclick }, date);
}

const eventCell = (event) => event && [commitLink(event), element("small", {}, event.who)];

function testDetails(test) {
  const line = (what, event) =>
    event && element("p", {}, commitLink(event), element("strong", {}, ` ${what} `), muted(`by ${event.who}. `), event.detail);
  return [
    line("Born", test.born) || element("p", {}, "It is older than this history."),
    test.weakened.map((event) => line("Weakened", event)),
    line("Last changed in meaning", test.changed),
    test.formerly.map((id) => element("p", {}, muted("Formerly "), element("code", {}, id))),
  ];
}
