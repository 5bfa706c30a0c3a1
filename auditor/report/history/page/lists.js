// The four lists: their rows, their columns, and searching them.

// `main` is the column that opens a row. A `labelled` one repeats its name on a narrow screen, which has no headers.
const column = (name, width, key, cell, role) => ({ name, width, key, cell, role });
const namedAgents = ({ agents, author }) => agents.filter((agent) => agent !== data.unmarked && agent !== author);
const ofKind = (test, kind) => test.events.filter((event) => event.kind === kind);
const birth = (test) => (test.isOlder ? undefined : ofKind(test, "born")[0]);
const latest = (test, kind) => ofKind(test, kind).at(-1);
const having = (file, evidence) => file.weak.filter((statement) => statement.evidence === evidence).length;

function supportCell(event) {
  const [first, ...others] = event.through.map((name) => name.split("::").at(-1));
  return [`${event.date} `, commitLink(event.commit), element("small", {}, others.length ? `${first} and others` : first)];
}

const LISTS = {
  changes: {
    title: "Changes",
    rows: data.changes,
    details: changeDetails,
    columns: [
      column("Date (UTC)", "104px", (it) => it.date, (it) => muted(it.date)),
      column("Verdict", "116px", (it) => VERDICTS.indexOf(it.verdict), (it) => pill(it.verdict)),
      column("Change", "auto", (it) => it.subject.toLowerCase(), (it) => it.subject || "(no subject)", "main"),
      column("Rules", "24%", (it) => it.rules.length, (it) => chips(it.rules)),
      column("Author", "15%", (it) => it.author.toLowerCase(), (it) => [it.author, " ", chips(namedAgents(it))]),
      column("Commit", "76px", (it) => it.commit, (it) => commitLink(it.commit)),
    ],
  },
  open: {
    title: "Still open",
    rows: data.open,
    details: openDetails,
    columns: [
      column("Kind", "170px", (it) => it.kind, (it) => it.kind),
      column("Subject", "auto", (it) => it.subject, (it) => code(it.subject), "main"),
      column("At", "24%", (it) => it.place, (it) => [code(it.place), it.reason && element("small", {}, `Reason: ${it.reason}`)]),
      column("Since (UTC)", "160px", (it) => it.since?.date ?? "", (it) => eventCell(it.since) || muted("earlier"), "labelled"),
    ],
  },
  files: {
    title: "On its own word",
    rows: data.files,
    details: fileDetails,
    columns: [
      column("File", "auto", (it) => it.path, (it) => code(it.path), "main"),
      column("Untested", "110px", (it) => having(it, "untested"), (it) => number(having(it, "untested")), "labelled"),
      column("Self-graded", "110px", (it) => having(it, "self-graded"), (it) => number(having(it, "self-graded")), "labelled"),
      column("Share", "180px", (it) => it.weak.length / it.total, (it) => figure(it.weak.length, it.total), "labelled"),
    ],
  },
  tests: {
    title: "Today's tests",
    rows: data.tests,
    details: testDetails,
    columns: [
      column("Test", "auto", (it) => it.id, (it) => code(it.id), "main"),
      column("Born (UTC)", "14%", (it) => birth(it)?.date ?? "", (it) => eventCell(birth(it)) || muted("earlier"), "labelled"),
      column("With its code", "104px", (it) => it.withCode ?? -1, (it) => !it.isOlder && (it.withCode ? "yes" : muted("no")), "labelled"),
      column("Last changed", "14%", (it) => latest(it, "changed")?.date ?? "", (it) => eventCell(latest(it, "changed")), "labelled"),
      column("Through a fixture", "14%", (it) => latest(it, "support")?.date ?? "", (it) => latest(it, "support") && supportCell(latest(it, "support")), "labelled"),
      column("Weakened", "84px", (it) => ofKind(it, "weakened").length, (it) => latest(it, "weakened") && plural(ofKind(it, "weakened").length, "time"), "labelled"),
    ],
  },
};

const searchWords = () => state.search.toLowerCase().split(/\s+/).filter(Boolean);

// Every string in a value, whether or not it is on show. Advice is left out, since all rows of a kind share it.
function textOf(value) {
  if (typeof value === "string") return value.toLowerCase();
  if (!value || typeof value !== "object") return "";
  const parts = Object.entries(value).filter(([name]) => name !== "remedy" && name !== "range");
  return parts.map(([name, part]) => (name === "number" && part ? `#${part}` : textOf(part))).join("\n");
}

const rowTexts = new Map();

function searched(rows) {
  const words = searchWords();
  if (!words.length) return rows;
  return rows.filter((row) => {
    if (!rowTexts.has(row)) rowTexts.set(row, textOf(row));
    return words.every((word) => rowTexts.get(row).includes(word));
  });
}
