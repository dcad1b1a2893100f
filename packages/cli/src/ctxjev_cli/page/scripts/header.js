// The outcome, the legend, and the totals by tool and by file.

const TOTALS_AT_FIRST = 5;

function showHeader() {
  document.title = find("#title").textContent = page.title;
  const saved = Math.round(100 - (100 * page.after) / page.before);
  const outcome = page.before === page.after ? "unchanged" : `${saved}% smaller`;
  find("#headline").textContent = `${change(page)} tokens, ${outcome}`;
  find("#warning").textContent = page.warning;
  find("#goal").hidden = !page.goal;
  find("#goal summary").textContent = `Goal: ${page.goal}`;
  find("#remarks").append(...page.remarks.map((remark) => element("li", "", remark)));
  if (page.largest_cut) find("header").append(recallOf(page.largest_cut));
  for (const { name, label, meaning } of statuses) {
    find("#legend").append(element("li", name, element("span", "status", label), ` ${meaning}`));
  }
  const kinds = new Set(entries.map((entry) => entry.kind));
  showTotals(find("#tools"), page.tools, (kind) =>
    kinds.has(kind) ? button("link", () => showOnly({ kind }), kind) : kind,
  );
  // A path is known by its end, so the style clips it on the left.
  showTotals(find("#files"), page.files, (path) =>
    button("link path", () => showOnly({ search: path }), element("bdi", "", path)),
  );
}

function showTotals(section, totals, nameOf) {
  const largest = totals.reduce((most, [, before]) => Math.max(most, before), 1);
  const rows = totals.map(([name, before, after]) => {
    const cells = [nameOf(name), figure(before), figure(after), barOf({ before, after }, largest)];
    const row = element("tr", "", ...cells.map((cell) => element("td", "", cell)));
    row.firstChild.title = name;
    return row;
  });
  section.hidden = !rows.length;
  const body = section.querySelector("tbody");
  if (rows.length <= TOTALS_AT_FIRST + 1) return body.append(...rows);
  body.append(...rows.slice(0, TOTALS_AT_FIRST));
  const more = button("link", () => {
    const showsAll = body.childElementCount > TOTALS_AT_FIRST;
    body.replaceChildren(...(showsAll ? rows.slice(0, TOTALS_AT_FIRST) : rows));
    more.textContent = showsAll ? `Show all ${figure(rows.length)}` : "Show fewer";
  });
  more.textContent = `Show all ${figure(rows.length)}`;
  section.append(more);
}
