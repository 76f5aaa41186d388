// Uses a report as a reader would, and leaves what it saw in the page.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const rowWith = (pane, text) => all(`#${pane} .row`).find((it) => it.textContent.includes(text));
  const seen = { loadMs: performance.now(), title: texts("h1")[0], holders: texts("#holders td") };

  document.querySelector("#marks .divergent").click();
  seen.divergent = texts("#source .chosen .text");
  rowWith("source", "bitfieldReverse").click();
  seen.codeOfLine = texts("#code .chosen");
  rowWith("code", "v_bfrev").previousSibling.click();
  rowWith("code", "v_bfrev").click();
  seen.lineOfCode = texts("#source .chosen .text");

  const canvas = document.getElementById("plot");
  const start = performance.now();
  const { right, top } = canvas.getBoundingClientRect();
  canvas.dispatchEvent(new MouseEvent("click", { clientX: right - 1, clientY: top + 20 }));
  seen.end = texts("#code .cursor");
  seen.clickMs = performance.now() - start;

  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  seen.painted = pixels.filter((byte, at) => at % 4 === 3 && byte > 0).length / (pixels.length / 4);
  seen.instructions = Number(texts("#figures dd")[0]);
  seen.bars = all(".bars .current").length;
  seen.elements = all("*").length;
  seen.intruders = all("img, marquee").length;
  // As numbers, it comes out of the dump unescaped.
  document.body.dataset.seen = JSON.stringify([...new TextEncoder().encode(JSON.stringify(seen))]);
})();
