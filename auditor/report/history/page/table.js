// Drawing a list. Only one page of rows is ever in the document, which keeps long histories quick.

const PAGE_SIZE = 50;
const opened = new Map(); // the rows that the reader has opened or closed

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
  const attributes = { scope: "col", "aria-sort": order, style: { "--width": width } };
  return element("th", attributes, button(`sort:${name}`, { onclick }, name));
}

// A row that is alone in its list starts open.
function bodyRows(list, row, index, isAlone) {
  const isOpen = opened.get(row) ?? isAlone;
  const onclick = () => {
    opened.set(row, !isOpen);
    redraw();
    byKey(`row:${index}`).focus({ preventScroll: true });
  };
  const cells = list.columns.map(({ name, cell, role }) => {
    if (role !== "main") return element("td", { "data-label": role && name }, cell(row));
    return element("td", { class: "main" }, button(`row:${index}`, { class: "opener", "aria-expanded": isOpen, onclick }, cell(row)));
  });
  const details = isOpen && element("td", { colspan: cells.length }, pile(list.details(row)));
  return [element("tr", {}, cells), details && element("tr", { class: "details" }, details)];
}

function closeRowAround(node) {
  const row = node.closest("tr");
  const summary = row?.classList.contains("details") ? row.previousElementSibling : row;
  summary?.querySelector('.opener[aria-expanded="true"]')?.click();
}

// A button at the end of its travel is only marked disabled, since a truly disabled one drops the focus.
function pageButtons(side, page, pages) {
  const turn = (label, to) => {
    const isIdle = to < 1 || to > pages || to === page;
    const onclick = () => {
      if (isIdle) return;
      update({ page: String(to) });
      byKey(`above:${label}`).focus({ preventScroll: true });
      byId("lists").scrollIntoView();
    };
    return button(`${side}:${label}`, { class: "plain", "aria-disabled": isIdle, onclick }, label);
  };
  return pages > 1 && [turn("First", 1), turn("Previous", page - 1), turn("Next", page + 1), turn("Last", pages)];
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
  for (const side of ["above", "below"]) fill(byId(`pages-${side}`), pageButtons(side, page, pages));
}
