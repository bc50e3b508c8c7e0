// A grid of up to thousands of cells each way. A click magnifies a crowded one.
//
// `across` and `down` are {count, label(index), title}. A cell is {x, y, heat, marked}, with heat from 0 to 1.
// Where cells are smaller than the eye finds, the hotter and the marked ones cover their neighbours.
function heatMap({label, across, down, cells, describe, scale}) {
  const left = 116, top = 36, least = 4, magnified = 64;
  const rowHeight = Math.min(20, 520 / down.count), height = top + rowHeight * down.count + 8;
  cells.sort((a, b) => !!a.marked - !!b.marked || a.heat - b.heat);
  const whole = {x: [0, across.count], y: [0, down.count]};
  const isCrowded = across.count > magnified || down.count > magnified;
  let view = whole, cellWidth, cellHeight;
  const inView = ({x, y}) => x >= view.x[0] && x < view.x[1] && y >= view.y[0] && y < view.y[1];
  const middle = ({x, y}) => [left + (x - view.x[0] + 0.5) * cellWidth, top + (y - view.y[0] + 0.5) * cellHeight];

  function drawLabels(pen) {
    const every = (size, room) => 2 ** Math.max(0, Math.ceil(Math.log2(room / size)));
    const each = ([from, to], stride, draw) => {
      for (let at = Math.ceil(from / stride) * stride; at < to; at += stride) draw(at);
    };
    pen.fillStyle = theme("soft");
    pen.textAlign = "left";
    pen.fillText(across.title, left, 8);
    pen.textAlign = "center";
    each(view.x, every(cellWidth, 36), x => pen.fillText(across.label(x), middle({x, y: 0})[0], top - 10));
    pen.textAlign = "right";
    pen.fillText(down.title, left - 16, top - 10);
    each(view.y, every(cellHeight, 15), y => {
      const text = down.label(y);
      pen.fillText(text.length > 17 ? `…${text.slice(-16)}` : text, left - 8, middle({x: 0, y})[1]);
    });
  }

  function draw(pen, width) {
    cellWidth = Math.min(56, (width - left - 16) / (view.x[1] - view.x[0]));
    cellHeight = (rowHeight * down.count) / (view.y[1] - view.y[0]);
    drawLabels(pen);
    pen.fillStyle = theme("wash");
    pen.fillRect(left, top, cellWidth * (view.x[1] - view.x[0]), rowHeight * down.count);
    const [wide, high] = [cellWidth, cellHeight].map(size => (size > 2 * least ? size - 1 : Math.max(size, least)));
    const paint = (cell, color, margin) => {
      const [x, y] = middle(cell);
      pen.fillStyle = color;
      pen.fillRect(x - wide / 2 - margin, y - high / 2 - margin, wide + 2 * margin, high + 2 * margin);
    };
    const shown = cells.filter(inView), marked = shown.filter(cell => cell.marked), ink = theme("ink");
    for (const cell of shown) paint(cell, heatColor(cell.heat), 0);
    for (const cell of marked) paint(cell, ink, 2);
    for (const cell of marked) paint(cell, heatColor(cell.heat), 0);
  }

  // The one drawn last.
  const cellAt = (atX, atY) => cells.findLast(cell => {
    const [x, y] = middle(cell);
    return inView(cell) && Math.abs(x - atX) <= Math.max(cellWidth, least) / 2 && Math.abs(y - atY) <= Math.max(cellHeight, least) / 2;
  });
  const canvas = surface(label, height, draw, (x, y) => {
    const cell = cellAt(x, y);
    return cell && describe(cell);
  });
  const around = (at, count) => {
    const from = Math.max(0, Math.min(Math.floor(at) - magnified / 2, count - magnified));
    return [from, Math.min(count, from + magnified)];
  };
  if (isCrowded) {
    canvas.style.cursor = "zoom-in";
    canvas.onclick = ({offsetX, offsetY}) => {
      view = view !== whole ? whole
        : {x: around((offsetX - left) / cellWidth, across.count), y: around((offsetY - top) / cellHeight, down.count)};
      canvas.style.cursor = view === whole ? "zoom-in" : "zoom-out";
      canvas.redraw();
    };
  }
  return el("div", canvas, legend([0, 0.5, 1].map(part => [heatColor(part), scale(part)])),
            isCrowded && el("p.soft", "Click to magnify, and again to see all."));
}

// From pale blue through amber to red, which also reads as light to dark.
function heatColor(part) {
  const stops = [[208, 223, 242], [245, 184, 84], [190, 36, 30]];
  const at = 2 * Math.max(0, Math.min(part, 1)), low = Math.min(1, Math.floor(at));
  return `rgb(${stops[low].map((value, index) => Math.round(value + (stops[low + 1][index] - value) * (at - low)))})`;
}
