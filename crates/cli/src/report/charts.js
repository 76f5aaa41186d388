const MARKS = ["spill", "divergent", "wait"];
const UNITS = { vgprs: "VGPRs", sgprs: "SGPRs", lds: "bytes of LDS" };

// A canvas takes only resolved colours.
function colorOf(name) {
  const probe = make("i", "");
  probe.style.color = `var(--${name})`;
  document.body.append(probe);
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

// Live registers along the code, with a strip below for each kind of mark.
class Plot {
  static MARGIN = { left: 62, right: 12, top: 8, bottom: 42 };

  // `goal` is the number of VGPRs that would gain a wave, or null.
  constructor(canvas, code, goal) {
    Object.assign(this, { canvas, code, goal, cursor: 0, chosen: [] });
    const most = code.reduce((most, each) => Math.max(most, each.vgprs, each.sgprs), goal ?? 0);
    this.top = 8 * Math.floor(most / 8 + 1);
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  get width() {
    return this.canvas.clientWidth - Plot.MARGIN.left - Plot.MARGIN.right;
  }

  indexAt(event) {
    const along = (event.offsetX - Plot.MARGIN.left) / this.width;
    return Math.max(0, Math.min(this.code.length - 1, Math.floor(along * this.code.length)));
  }

  draw() {
    const { canvas, code, width } = this;
    const { left, top, bottom } = Plot.MARGIN;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "10px sans-serif", textAlign: "right", textBaseline: "middle" });
    const floor = canvas.clientHeight - bottom;
    const step = Math.max(1, width / code.length);
    const x = (index) => left + (index * width) / code.length;
    const y = (count) => floor - (count * (floor - top)) / this.top;
    const use = (name) => (pen.fillStyle = pen.strokeStyle = colorOf(name));

    use("chosen");
    this.chosen.forEach((index) => pen.fillRect(x(index), top, step, floor - top));
    for (let count = 0; count <= this.top; count += this.top / 4) {
      use("rule");
      pen.fillRect(left, Math.round(y(count)), width, 1);
      use("faint");
      pen.fillText(count, left - 6, y(count));
    }
    for (const bank of ["sgprs", "vgprs"]) {
      use(bank);
      pen.beginPath();
      code.forEach((each, index) => {
        if (each[bank] === code[index - 1]?.[bank]) return;
        pen.lineTo(x(index), y(code[index - 1]?.[bank] ?? 0));
        pen.lineTo(x(index), y(each[bank]));
      });
      pen.lineTo(left + width, y(code.at(-1)[bank]));
      pen.stroke();
    }
    pen.lineTo(left + width, floor);
    pen.globalAlpha = 0.12;
    pen.fill();
    pen.globalAlpha = 1;
    if (this.goal !== null) {
      use("ink");
      for (let at = 0; at < width; at += 6) pen.fillRect(left + at, y(this.goal), 3, 1);
      const label = `at most ${this.goal} VGPRs, for one more wave`;
      Object.assign(pen, { strokeStyle: colorOf("card"), lineWidth: 4 });
      pen.strokeText(label, left + width, y(this.goal) - 7);
      pen.fillText(label, left + width, y(this.goal) - 7);
    }
    MARKS.forEach((mark, strip) => {
      const middle = floor + 11 + 11 * strip;
      use(mark);
      pen.fillText(mark, left - 6, middle);
      code.forEach((each, index) => {
        if (each.mark === mark) pen.fillRect(x(index), middle - 4, step, 8);
      });
    });
    use("ink");
    pen.fillRect(x(this.cursor + 0.5), top, 1, floor - top);
  }
}

// A bar for each number of waves, over the most of the resource that allows it.
function occupancyChart({ resource, used, steps }, maxWaves, height) {
  const current = steps.findIndex(([most]) => used <= most);
  const bar = ([most, waves], index) => {
    const column = make("i", "");
    column.style.height = `${(height * waves) / maxWaves}px`;
    const amount = resource === "lds" ? `${Math.floor(most / 102.4) / 10}K` : most;
    const whole = make("div", index === current ? "current" : "", waves, column, amount);
    whole.title = `${waves} waves with up to ${most} ${UNITS[resource]}`;
    return whole;
  };
  const caption = make("p", "", `Waves that ${UNITS[resource]} allow. It needs ${used}.`);
  return make("div", "", caption, make("div", "bars", ...steps.map(bar)));
}

