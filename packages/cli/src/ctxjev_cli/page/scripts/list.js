// The list of entries, and the controls that filter and order it.

const ROWS_AT_ONCE = 1000;
const ORDERS = {
  cut: (a, b) => b.before - b.after - (a.before - a.after),
  after: (a, b) => b.after - a.after,
};

const list = find("#entries");
const switchOf = (status) => find(`[name=${status}]`);
let matching = [];

function showMore() {
  const shown = list.childElementCount;
  list.append(...matching.slice(shown, shown + ROWS_AT_ONCE).map(rowOf));
  find("#more").hidden = list.childElementCount === matching.length;
}

function applyControls() {
  const [search, kind, order] = ["#search", "#kind", "#order"].map((id) => find(id).value);
  const wanted = statuses.map(({ name }) => name).filter((name) => switchOf(name).checked);
  seek(search);
  matching = entries.filter(
    (entry) => wanted.includes(entry.status) && (!kind || entry.kind === kind) && isSought(entry),
  );
  if (order) matching.sort(ORDERS[order]);
  const total = counted(entries.length, "entry", "entries");
  find("#count").value = `${figure(matching.length)} of ${total}`;
  showHitCount();
  const wasScrolled = list.getBoundingClientRect().top < coveredHeight();
  list.replaceChildren();
  showMore();
  if (wasScrolled) list.scrollIntoView();
}

function setControls({ kind = "", search = "" }) {
  find("#kind").value = kind;
  find("#search").value = search;
  for (const { name } of statuses) switchOf(name).checked = true;
  applyControls();
}

function showOnly(filters) {
  setControls(filters);
  list.scrollIntoView();
}

function openRow(entry) {
  const index = matching.indexOf(entry);
  while (list.childElementCount <= index) showMore();
  const row = list.children[index];
  fill(row, entry);
  row.open = true;
  return row;
}

function reveal(entry) {
  if (!matching.includes(entry)) setControls({});
  const row = openRow(entry);
  row.scrollIntoView();
  row.firstChild.focus({ preventScroll: true });
}

// All the controls stay at the top of a wide window, and only the search on a phone.
const coveredHeight = () => find("nav").offsetHeight || find("#finder").offsetHeight;

function showControls() {
  document.body.classList.toggle("scored", page.has_scores);
  for (const { name, label } of statuses) {
    const box = Object.assign(element("input", ""), {
      type: "checkbox",
      name,
      defaultChecked: true,
    });
    const count = figure(entries.filter((entry) => entry.status === name).length);
    find("#kind").before(element("label", name, box, label, element("span", "", count)));
  }
  for (const kind of new Set(entries.map((entry) => entry.kind).sort())) {
    find("#kind").append(new Option(kind, kind));
  }
  find("nav").oninput = applyControls;
  find("#more").onclick = showMore;
  const observer = new ResizeObserver(() =>
    document.documentElement.style.setProperty("--covered", `${coveredHeight()}px`),
  );
  for (const bar of [find("nav"), find("#finder")]) observer.observe(bar);
}
