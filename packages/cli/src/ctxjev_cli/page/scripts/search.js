// Finding text in the entries, and going from one hit to the next.

const MAX_HITS = 500; // in one passage
const LEAD_CHARS = 24;
const TAIL_CHARS = 160;

let sought = null;
let hitCounts = new Map();
let currentHit = null;

// The pattern's one group puts each match at an odd index.
const piecesOf = (text) => (sought ? text.split(sought, 2 * MAX_HITS) : []);

function seek(text) {
  sought = text ? new RegExp(`(${text.replace(/\W/g, "\\$&")})`, "i") : null;
  currentHit = null;
  hitCounts = new Map();
  for (const entry of sought ? entries : []) {
    const counts = entry.passages.map(([, , passage]) => piecesOf(passage).length >> 1);
    const count = counts.reduce((sum, each) => sum + each, 0);
    if (count) hitCounts.set(entry, { count, hasMore: counts.includes(MAX_HITS) });
  }
}

function isSought(entry) {
  const commands = entry.recalls.map(({ command }) => command);
  const facts = [entry.id, entry.kind, entry.reason, entry.path ?? "", ...commands];
  return !sought || hitCounts.has(entry) || facts.some((fact) => sought.test(fact));
}

function marked(text) {
  const pieces = piecesOf(text);
  const rest = text.slice(pieces.join("").length);
  return [...pieces.map((piece, n) => (n % 2 ? element("mark", "", piece) : piece)), rest];
}

// For the row: the first hit that was kept, the first that was cut, and the first in a note.
function previewsOf(entry) {
  const previews = new Map();
  for (const [, fate, text] of hitCounts.has(entry) ? entry.passages : []) {
    const hit = !previews.has(fate) && sought.exec(text);
    if (!hit) continue;
    const end = hit.index + hit[0].length;
    const start = text.slice(text.lastIndexOf("\n", hit.index) + 1, hit.index).trimStart();
    const lead = start.length > LEAD_CHARS ? `…${start.slice(-LEAD_CHARS)}` : start;
    const tail = text.slice(end, end + TAIL_CHARS).split("\n")[0];
    const line = [element("span", "fate", fate), lead, element("mark", "", hit[0]), tail];
    previews.set(fate, element("span", `preview ${fate}`, ...line));
  }
  return previews.values();
}

function showHitCount(fate) {
  const counts = matching.map((entry) => hitCounts.get(entry) ?? { count: 0 });
  const sum = (some) => some.reduce((total, { count }) => total + count, 0);
  const total = sum(counts);
  const all = `${figure(total)}${counts.some(({ hasMore }) => hasMore) ? "+" : ""}`;
  const place =
    currentHit && sum(counts.slice(0, matching.indexOf(currentHit.entry))) + currentHit.nth;
  const found = `${all} ${total === 1 ? "hit" : "hits"}`;
  find("#hits").value = !sought
    ? ""
    : currentHit
      ? `${figure(place + 1)} of ${all}: ${fate}`
      : found;
  find("#previous").disabled = find("#next").disabled = !total;
}

function showHit(entry, nth) {
  currentHit = { entry, nth };
  const mark = openRow(entry).querySelectorAll(".passage mark")[nth];
  find("mark.current")?.classList.remove("current");
  mark.classList.add("current");
  mark.closest("details").open = true;
  mark.scrollIntoView({ block: "center" });
  showHitCount(mark.closest(".passage").firstChild.textContent);
}

function stepThroughHits(step) {
  const withHits = matching.filter((entry) => hitCounts.has(entry));
  if (!withHits.length) return;
  const nth = currentHit ? currentHit.nth + step : -1;
  if (nth >= 0 && nth < hitCounts.get(currentHit.entry).count)
    return showHit(currentHit.entry, nth);
  const from = currentHit ? withHits.indexOf(currentHit.entry) : Math.min(-step, 0);
  const entry = withHits.at((from + step) % withHits.length);
  showHit(entry, step > 0 ? 0 : hitCounts.get(entry).count - 1);
}

function listenToSearch() {
  find("#previous").onclick = () => stepThroughHits(-1);
  find("#next").onclick = () => stepThroughHits(1);
  find("#search").onkeydown = ({ key, shiftKey, isComposing }) => {
    if (key === "Enter" && !isComposing) stepThroughHits(shiftKey ? -1 : 1);
  };
}
