// What all the scripts share. They are joined into one, in the order that document.py gives.
"use strict";

const find = (selector) => document.querySelector(selector);
const figure = new Intl.NumberFormat("en").format;
const counted = (count, one, many) => `${figure(count)} ${count === 1 ? one : many}`;
const change = ({ before, after }) =>
  before === after ? figure(before) : `${figure(before)} → ${figure(after)}`;

const page = JSON.parse(find("#data").textContent);
const { entries, statuses } = page;
const labelOf = (entry) => statuses.find(({ name }) => name === entry.status).label;

// Strings become text nodes, so nothing from the history is ever parsed as HTML.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

function barOf({ before, after }, largest) {
  const bar = element("span", "bar");
  bar.style.width = `max(1px, ${(100 * before) / largest}%)`;
  bar.style.setProperty("--left", `${(100 * after) / (before || 1)}%`);
  return bar;
}

function recallOf({ what, command }) {
  const code = element("code", "", command);
  const copy = button("", () => {
    // Selected too, for a browser that refuses the clipboard.
    getSelection().selectAllChildren(code);
    navigator.clipboard.writeText(command).then(() => (copy.textContent = "Copied"));
  });
  copy.textContent = "Copy";
  copy.onblur = () => (copy.textContent = "Copy");
  return element("p", "recall", element("span", "", `Get back ${what}:`), code, copy);
}
