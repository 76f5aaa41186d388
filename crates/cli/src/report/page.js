const data = JSON.parse(byId("data").textContent);
const figures = data.statistics;

// The source pane has a heading for each file, and then its lines.
const sourceRows = data.files.flatMap(([file, lines]) => [
  { file },
  ...lines.map(([number, text]) => ({ file, number, text, code: [], vgprs: 0, marks: new Set() })),
]);
sourceRows.forEach((row, index) => (row.index = index));
const lines = sourceRows.filter((row) => row.code);
const code = data.code.map(([text, rows, vgprs, sgprs, mark, label, branch], index) => {
  const own = rows.map((row) => lines[row]);
  for (const line of own) {
    line.code.push(index);
    line.vgprs = Math.max(line.vgprs, vgprs);
    if (mark) line.marks.add(mark);
  }
  return { text, lines: own, vgprs, sgprs, mark, label, branch };
});

// The instruction and the source lines that are chosen.
const choice = { cursor: data.peak, lines: [] };
const sourcePane = new Pane(byId("source"), sourceRows.length, sourceRow);
const codePane = new Pane(byId("code"), code.length, codeRow);
const goal = figures.excess_vgprs ? data.curves[0].used - figures.excess_vgprs : null;
const plot = new Plot(byId("plot"), code, goal);

function choose(cursor, chosen = code[cursor].lines) {
  Object.assign(choice, { cursor, lines: chosen });
  Object.assign(plot, { cursor, chosen: chosen.flatMap((line) => line.code) });
  codePane.show(cursor);
  if (chosen.length) sourcePane.show(chosen[0].index);
  else sourcePane.draw();
  plot.draw();
}

// To choose a line again goes to the next run of its code.
function chooseLine(line) {
  const startsRun = (index) => !code[index - 1]?.lines.includes(line);
  const later = (index) => index > choice.cursor && startsRun(index);
  const next = choice.lines.includes(line) ? line.code.find(later) : undefined;
  choose(next ?? line.code[0] ?? choice.cursor, [line]);
}

function heat(vgprs) {
  const cell = make("span", "number heat", vgprs || "");
  cell.style.setProperty("--heat", `${50 * (vgprs / Math.max(1, code[data.peak].vgprs)) ** 2}%`);
  return cell;
}

function number(value) {
  return make("span", "number", value);
}

function badge(mark) {
  return make("span", `badge ${mark}`, mark);
}

// The marks of a line, in the colours of their buttons.
function dots(marks) {
  const dot = (mark) =>
    Object.assign(make("b", mark, marks.has(mark) ? "●" : " "), { title: mark });
  return make("span", "dots", ...MARKS.map(dot));
}

// A click that ends a selection of text leaves the rows as they are.
function onClick(row, action) {
  row.addEventListener("click", (event) => getSelection().isCollapsed && action(event));
  return row;
}

function sourceRow(index) {
  const line = sourceRows[index];
  if (!line.code) return make("div", "row file", line.file);
  const text = make("span", "text", line.text ?? "");
  const cells = [number(line.number), number(line.code.length || ""), heat(line.vgprs)];
  const row = make("div", "row", ...cells, dots(line.marks), text);
  row.classList.toggle("idle", !line.code.length);
  row.classList.toggle("chosen", choice.lines.includes(line));
  return onClick(row, () => chooseLine(line));
}

function codeRow(index) {
  const { text, lines, vgprs, sgprs, mark, label, branch } = code[index];
  const body = make("span", `${mark ?? ""} ${branch === null ? "" : "link"}`, text);
  const cells = [number(lines[0]?.number ?? ""), heat(vgprs), number(sgprs)];
  const row = make("div", "row", ...cells, make("span", "label", label ?? ""), body);
  if (mark) row.append(badge(mark));
  row.classList.toggle("chosen", lines.some((line) => choice.lines.includes(line)));
  row.classList.toggle("cursor", index === choice.cursor);
  return onClick(row, (event) => choose(event.target === body ? (branch ?? index) : index));
}

function placeOf(line) {
  if (!line) return "";
  const name = line.file.split(/[/\\]/).at(-1);
  return data.files.length > 1 ? `${name}:${line.number}` : `line ${line.number}`;
}

function showHeader() {
  document.title = `${figures.file}: realgar report`;
  byId("title").textContent = figures.file;
  byId("subtitle").textContent =
    `${figures.entry}, for ${figures.gpu} (${data.architecture}) in wave${figures.wave_size}. ` +
    `Counted by realgar ${data.version}, not measured on a GPU.`;
  const shown = [
    ["Instructions", figures.instructions],
    ["VGPRs allocated", figures.vgprs],
    ["SGPRs", figures.sgprs],
    ["Spilled", figures.spilled_vgprs + figures.spilled_sgprs],
    ["Scratch", `${figures.scratch} B`],
    ["LDS", `${figures.lds} B`],
    ["Waves", `${figures.waves} of ${figures.max_waves}`],
  ];
  const tile = ([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value));
  byId("figures").append(...shown.map(tile));
  if (!lines.some((line) => line.text !== null)) {
    byId("source-note").textContent = "None. Use GLSL, or SPIR-V made with -g";
    document.querySelector("main").className = "sourceless";
  }
}

function showPeak() {
  byId("peak").textContent = `${code[data.peak].vgprs} live VGPRs`;
  byId("peak").onclick = () => choose(data.peak);
  for (const { name, row, vgprs, sgprs } of data.holders) {
    const cells = [vgprs || "", sgprs || "", name ?? "(unnamed)", placeOf(lines[row])];
    const element = make("tr", name === null ? "unnamed" : "");
    element.append(...cells.map((cell) => make("td", "", cell)));
    element.onclick = () => lines[row] && chooseLine(lines[row]);
    byId("holders").append(element);
  }
}

function showOccupancy() {
  const advice = data.nextWave ? `To gain a wave, save ${data.nextWave}.` : "The SIMD is full.";
  const height = Math.max(12, 170 / data.curves.length - 52);
  const charts = data.curves.map((curve) => occupancyChart(curve, figures.max_waves, height));
  byId("occupancy").append(make("p", "advice", advice), ...charts);
}

// Each button goes to the next instruction with its mark.
function showMarks() {
  for (const mark of MARKS) {
    const marked = [...code.keys()].filter((index) => code[index].mark === mark);
    const button = make("button", mark, `${mark} ${marked.length}`);
    Object.assign(button, { disabled: !marked.length, title: "Go to the next" });
    button.onclick = () => choose(marked.find((index) => index > choice.cursor) ?? marked[0]);
    byId("marks").append(button);
  }
}

plot.canvas.onclick = (event) => choose(plot.indexAt(event));
plot.canvas.onmousemove = (event) => {
  const { vgprs, sgprs, lines } = code[plot.indexAt(event)];
  byId("reading").textContent = `${vgprs} and ${sgprs}  ${placeOf(lines[0])}`;
};
byId("code").onkeydown = (event) => {
  const next = choice.cursor + { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!code[next]) return;
  event.preventDefault();
  choose(next);
};
showHeader();
showPeak();
showOccupancy();
showMarks();
choose(data.peak);
