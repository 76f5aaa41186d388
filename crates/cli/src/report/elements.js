const byId = (id) => document.getElementById(id);

// Children that are not elements become text, never markup.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// A list of any length, which has elements only for the rows in view.
class Pane {
  static ROW_HEIGHT = 18;

  constructor(element, count, makeRow) {
    Object.assign(this, { element, count, makeRow, sheet: make("div", "") });
    this.sheet.style.height = `${count * Pane.ROW_HEIGHT}px`;
    element.append(this.sheet);
    element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(element);
  }

  draw() {
    const { scrollTop, clientHeight } = this.element;
    const end = Math.min(this.count, Math.ceil((scrollTop + clientHeight) / Pane.ROW_HEIGHT));
    const rows = [];
    for (let index = Math.floor(scrollTop / Pane.ROW_HEIGHT); index < end; index++) {
      const row = this.makeRow(index);
      row.style.top = `${index * Pane.ROW_HEIGHT}px`;
      rows.push(row);
    }
    this.sheet.replaceChildren(...rows);
  }

  // Draws again, with the row in view.
  show(index) {
    const top = index * Pane.ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.element;
    if (top < scrollTop || top + Pane.ROW_HEIGHT > scrollTop + clientHeight) {
      this.element.scrollTop = top - clientHeight / 3;
    }
    this.draw();
  }
}

