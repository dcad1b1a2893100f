// Tokens along the conversation, above a lane for each status. Also a slider over the entries.

const LANE = 0.125; // of the plot's height, as in the style
const FINGER_REACH = 12; // pixels
const MOUSE_REACH = 2;
const shortFigure = new Intl.NumberFormat("en", { notation: "compact" }).format;

const chart = find("#chart");
const xOf = (index) => (index / Math.max(entries.length, 1)).toFixed(6);
const chartHeight = 1 + LANE * statuses.length;
const draw = (name, steps) => find(`#chart .${name}`).setAttribute("d", steps.join(""));
let chosen = 0;

function showChart() {
  const totals = [{ before: 0, after: 0 }];
  for (const { before, after } of entries) {
    totals.push({ before: totals.at(-1).before + before, after: totals.at(-1).after + after });
  }
  const most = Math.max(totals.at(-1).before, totals.at(-1).after, 4);
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = [1, 2, 5, 10].map((n) => n * unit).find((size) => most / size <= 5);
  const ticks = Array.from({ length: Math.floor(most / step) + 1 }, (_, n) => n * step);
  const y = (tokens) => (1 - tokens / most).toFixed(4);

  find("#chart svg").setAttribute("viewBox", `0 0 1 ${chartHeight}`);
  draw(
    "grid",
    ticks.map((tick) => `M0 ${y(tick)}H1`),
  );
  for (const tick of ticks.slice(1)) {
    const label = find("#scale").appendChild(element("span", "", shortFigure(tick)));
    label.style.bottom = `${(100 * tick) / most}%`;
  }
  for (const when of ["before", "after"]) {
    draw(when, ["M0 1", ...totals.map((total, n) => `V${y(total[when])}H${xOf(n)}`), "V1Z"]);
  }
  statuses.forEach(({ name, label }, lane) => {
    const cell = (n) =>
      `M${xOf(n)} ${1 + LANE * (lane + 0.25)}H${xOf(n + 1)}v${LANE / 2}H${xOf(n)}Z`;
    draw(
      name,
      entries.map((entry, n) => (entry.status === name ? cell(n) : "")),
    );
    find("#lanes").append(element("div", name, label));
  });
  find("figure").hidden = !entries.length;
  if (entries.length) listenToChart();
}

// An entry can be far thinner than a finger. Of those within reach, this takes the nearest in the
// lane that was touched, or else the largest, which is the step that can be seen.
function indexAt({ clientX, clientY, pointerType }) {
  const { left, top, width, height } = chart.getBoundingClientRect();
  const perPixel = entries.length / width;
  const reach = (pointerType === "mouse" ? MOUSE_REACH : FINGER_REACH) * perPixel;
  const place = (clientX - left) * perPixel;
  const exact = Math.min(Math.max(Math.floor(place), 0), entries.length - 1);
  const distance = (index) => Math.abs(index + 0.5 - place);
  const near = [...entries.keys()].filter((index) => distance(index) <= reach + 0.5);
  near.sort((a, b) => distance(a) - distance(b));
  const lane = statuses[Math.floor((((clientY - top) / height) * chartHeight - 1) / LANE)];
  if (lane) return near.find((index) => entries[index].status === lane.name) ?? exact;
  if (reach < 1) return exact;
  return near.reduce(
    (best, index) => (entries[index].before > entries[best].before ? index : best),
    exact,
  );
}

function choose(index) {
  chosen = Math.min(Math.max(index, 0), entries.length - 1);
  const entry = entries[chosen];
  const told = `${labelOf(entry)}, ${change(entry)} tokens: ${entry.kind} ${entry.files || entry.subject}`;
  draw("cursor", [`M${xOf(chosen + 0.5)} 0V${chartHeight}`]);
  find("#readout").value = chart.ariaValueText = `Entry ${figure(chosen + 1)}, ${told}`;
  chart.ariaValueNow = chosen + 1;
}

function listenToChart() {
  const open = () => reveal(entries[chosen]);
  const stride = Math.ceil(entries.length / 10);
  const moves = {
    ArrowLeft: -1,
    ArrowDown: -1,
    ArrowRight: 1,
    ArrowUp: 1,
    PageDown: -stride,
    PageUp: stride,
    Home: -Infinity,
    End: Infinity,
  };
  chart.ariaValueMax = entries.length;
  chart.onfocus = () => choose(chosen);
  chart.onpointerdown = chart.onpointermove = (event) => choose(indexAt(event));
  // A finger hides what it points at, so a tap only chooses, and a button opens.
  chart.onpointerup = (event) => event.pointerType === "mouse" && event.button === 0 && open();
  chart.onkeydown = (event) => {
    if (event.altKey || event.metaKey || !(event.key in moves || event.key === "Enter")) return;
    event.preventDefault();
    if (event.key === "Enter") open();
    else choose(chosen + moves[event.key]);
  };
  find("#earlier").onclick = () => choose(chosen - 1);
  find("#later").onclick = () => choose(chosen + 1);
  find("#open").onclick = open;
  choose(0);
}
