// One entry: its row, and the body that opens under it.

const FOLDED_LINES = 6;
const FOLDED_CHARS = 1200;
const largestEntry = entries.reduce((most, entry) => Math.max(most, entry.before), 1);

function passageOf(fate, text) {
  let shown = element("pre", "", ...marked(text));
  const lines = text.replace(/\n$/, "").split("\n").length;
  if (fate === "cut" && (lines > FOLDED_LINES || text.length > FOLDED_CHARS)) {
    const size = `${counted(lines, "line", "lines")}, ${figure(text.length)} characters`;
    shown = element("details", "", element("summary", "", size), shown);
    shown.open = Boolean(sought?.test(text));
  }
  return element("div", `passage ${fate}`, element("span", "fate", fate), shown);
}

function bodyOf(entry) {
  const score = entry.score === null ? [] : [`score ${entry.score.toFixed(2)}`];
  const facts = element("p", "facts", [entry.id, ...score, entry.reason].join(" · "));
  const body = element("div", "body", facts, ...entry.recalls.map(recallOf));
  entry.passages.forEach(([part, fate, text], n) => {
    if (part !== entry.passages[n - 1]?.[0]) body.append(element("h2", "", part));
    body.append(passageOf(fate, text));
  });
  return body;
}

function fill(row, entry) {
  if (row.childElementCount === 1) row.append(bodyOf(entry));
}

function rowOf(entry) {
  const files = entry.files ? [element("b", "", entry.files), " "] : [];
  const summary = element(
    "summary",
    "row",
    element("span", "status", labelOf(entry)),
    element("span", "kind", entry.kind),
    element("span", "subject", ...files, entry.subject === entry.files ? "" : entry.subject),
    element("span", "reason", entry.reason),
    element("span", "score", entry.score?.toFixed(2) ?? ""),
    element("span", "sizes", change(entry)),
    barOf(entry, largestEntry),
    ...previewsOf(entry),
  );
  const row = element("details", `entry ${entry.status}`, summary);
  row.ontoggle = () => fill(row, entry);
  summary.onclick = (event) => {
    if (row.open) {
      // Closing a long entry from its middle would leave the reader far below it.
      row.open = false;
      row.scrollIntoView({ block: "nearest" });
    } else if (hitCounts.has(entry)) showHit(entry, 0);
    else openRow(entry);
    event.preventDefault();
  };
  return row;
}
