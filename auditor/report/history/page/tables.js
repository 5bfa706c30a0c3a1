// The three sortable lists. Only one page of rows is ever in the document, which keeps long histories quick.

const PAGE_SIZE = 50;
const code = (text) => element("code", {}, text);
const column = (name, width, key, cell) => ({ name, width, key, cell });

const LISTS = {
  changes: {
    title: "Changes",
    rows: data.changes,
    opener: "Change",
    details: changeDetails,
    text: (it) => [
      it.commit, it.date, it.subject, it.number && `#${it.number}`, it.author, it.verdict, it.agents, it.processes,
      it.findings.map((finding) => [finding.rule, finding.place, finding.tests]), it.symbols.map(([name]) => name),
    ],
    columns: [
      column("Date", "104px", (it) => it.date, (it) => muted(it.date)),
      column("Verdict", "116px", (it) => VERDICTS.indexOf(it.verdict), (it) => pill(it.verdict)),
      column("Change", "auto", (it) => it.subject.toLowerCase(), (it) => it.subject || "(no subject)"),
      column("Rules", "24%", (it) => it.rules.length, (it) => chips(it.rules)),
      column("Author", "15%", (it) => it.author.toLowerCase(), (it) => [it.author, " ", chips(namedAgents(it))]),
      column("Commit", "76px", (it) => it.commit, (it) => element("code", { class: "muted" }, it.commit.slice(0, 8))),
    ],
  },
  open: {
    title: "Still open",
    rows: data.open,
    text: (it) => [it.kind, it.subject, it.detail, it.since?.who],
    columns: [
      column("Kind", "20%", (it) => it.kind, (it) => it.kind),
      column("Subject", "auto", (it) => it.subject, (it) => [code(it.subject), element("small", {}, it.detail)]),
      column("Since", "18%", (it) => it.since?.date ?? "", (it) => eventCell(it.since)),
    ],
  },
  tests: {
    title: "Today's tests",
    rows: data.tests,
    opener: "Test",
    details: testDetails,
    text: (it) => [it.id, it.formerly, it.born?.who, it.changed?.who],
    columns: [
      column("Test", "auto", (it) => it.id, (it) => code(it.id)),
      column("Born", "15%", (it) => it.born?.date ?? "", (it) => eventCell(it.born) || muted("earlier")),
      column("With its code", "120px", (it) => it.withCode ?? -1, (it) => it.born && (it.withCode ? "yes" : muted("no"))),
      column("Meaning changed", "15%", (it) => it.changed?.date ?? "", (it) => eventCell(it.changed)),
      column("Weakened", "96px", (it) => it.weakened.length, (it) => it.weakened.length && plural(it.weakened.length, "time")),
    ],
  },
};

const namedAgents = ({ agents, author }) => agents.filter((agent) => agent !== data.unmarked && agent !== author);
const openRows = new Set();

function searched(list) {
  const words = state.search.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return list.rows;
  return list.rows.filter((row) => {
    row.text ??= list.text(row).flat(2).join("\n").toLowerCase();
    return words.every((word) => row.text.includes(word));
  });
}

function sorted(list, rows) {
  const by = list.columns.find(({ name }) => name === state.sort);
  if (!by) return rows;
  const sign = state.order === "descending" ? -1 : 1;
  const keyed = rows.map((row) => [by.key(row), row]);
  return keyed.sort(([a], [b]) => sign * ((a > b) - (a < b))).map(([, row]) => row);
}

function headerCell({ name, width }) {
  const order = state.sort === name ? state.order : undefined;
  const onclick = () => update({ sort: name, order: order === "ascending" ? "descending" : "ascending" });
  return element("th", { scope: "col", "aria-sort": order, style: { width } }, button(`sort:${name}`, { onclick }, name));
}

function bodyRows(list, row, index, only) {
  const expanded = Boolean(list.details) && openRows.has(row) !== only;
  const onclick = () => {
    if (!openRows.delete(row)) openRows.add(row);
    update({ page: state.page });
  };
  const cells = list.columns.map(({ name, cell }) => {
    const attributes = { class: "opener", "aria-expanded": expanded, onclick };
    return element("td", {}, name === list.opener ? button(`row:${index}`, attributes, cell(row)) : cell(row));
  });
  const details = expanded && element("td", { colspan: cells.length }, element("div", {}, list.details(row)));
  return [element("tr", {}, cells), details && element("tr", { class: "details" }, details)];
}

function drawList(list, rows) {
  const pages = Math.max(1, Math.ceil(rows.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, parseInt(state.page, 10) || 1));
  const start = (page - 1) * PAGE_SIZE;
  const shown = sorted(list, rows).slice(start, start + PAGE_SIZE);
  fill(
    byId("list"),
    element("thead", {}, element("tr", {}, list.columns.map(headerCell))),
    element("tbody", {}, shown.map((row, index) => bodyRows(list, row, index, rows.length === 1))),
  );
  const range = `${number(start + 1)} to ${number(start + shown.length)} of ${number(rows.length)}`;
  fill(byId("count"), rows.length ? range : "Nothing to show.");
  const turn = (label, to) => {
    const onclick = () => {
      update({ page: String(to) });
      byId("lists").scrollIntoView();
    };
    return button(label, { class: "plain", disabled: to < 1 || to > pages || to === page ? "" : undefined, onclick }, label);
  };
  fill(byId("pages"), pages > 1 && [turn("First", 1), turn("Previous", page - 1), turn("Next", page + 1), turn("Last", pages)]);
}
