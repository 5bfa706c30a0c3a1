// Building elements. Every string becomes a text node, so nothing from the repository is ever parsed as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const VERDICTS = Object.keys(data.verdicts);
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const plural = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

function share(part, whole) {
  const percent = whole ? Math.round((100 * part) / whole) : 0;
  if (part && !percent) return "<1%";
  return percent === 100 && part < whole ? ">99%" : `${percent}%`;
}

function element(tag, { onclick, style, ...attributes } = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, value);
  }
  if (onclick) node.addEventListener("click", onclick);
  for (const [name, value] of Object.entries(style ?? {})) node.style.setProperty(name, value);
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

// `key` names a button across redraws, so that the keyboard keeps its place.
const button = (key, attributes, ...children) =>
  element("button", { type: "button", "data-key": key, ...attributes }, ...children);
const pill = (word) => element("span", { class: "pill", "data-tone": word }, word);
const muted = (text) => element("span", { class: "muted" }, text);
const chips = (words) => words.map((word) => element("span", { class: "chip" }, word));

const code = (text) => element("code", {}, text);
const fraction = (part, whole) => `${number(part)} of ${number(whole)}`;
// Our own messages mark code with backticks.
const prose = (text) => text.split("`").map((part, index) => (index % 2 ? code(part) : part));

const byKey = (key) => [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);

function keepingFocus(redraw) {
  const key = document.activeElement.dataset.key;
  redraw();
  if (key === undefined || document.activeElement !== document.body) return;
  (byKey(key) ?? byId("panel")).focus({ preventScroll: true });
}

// A row of buttons takes one stop of the Tab key, and the arrow keys move within it.
function moveWithArrows(container) {
  container.addEventListener("keydown", (event) => {
    const buttons = [...container.querySelectorAll("button")];
    const at = buttons.indexOf(event.target);
    const steps = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1 };
    const to = { ...steps, Home: 0, End: buttons.length - 1 }[event.key];
    if (!buttons[to]) return;
    event.preventDefault();
    buttons[to].focus();
  });
  container.addEventListener("focusin", (event) => {
    for (const node of container.querySelectorAll("button")) node.tabIndex = node === event.target ? 0 : -1;
  });
}
