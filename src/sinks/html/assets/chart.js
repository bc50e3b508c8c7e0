// Canvases that follow their width and the colour scheme, and charts on two axes.

// `draw(pen, width)` works in CSS pixels. `describe(x, y)` gives the lines of a tooltip, or nothing.
function surface(label, height, draw, describe) {
  const canvas = el("canvas", {role: "img", ariaLabel: label, style: {height: `${height}px`}});
  canvas.redraw = () => {
    const width = canvas.clientWidth, pen = canvas.getContext("2d");
    if (!width) return;
    // Browsers refuse a canvas much taller than this.
    const density = Math.min(devicePixelRatio, 16000 / height);
    canvas.width = width * density;
    canvas.height = height * density;
    pen.scale(density, density);
    pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    draw(pen, width);
  };
  new ResizeObserver(canvas.redraw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", canvas.redraw);
  canvas.addEventListener("pointermove", event =>
    showTip(event, event.buttons ? null : describe(event.offsetX, event.offsetY)));
  canvas.addEventListener("pointerleave", () => showTip());
  return canvas;
}

// About `count` round values, as multiples of `unit`.
function ticks(from, to, count, unit = 1) {
  const rough = Math.max((to - from) / count / unit, 1e-9), power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(1, unit * power * [1, 2, 5, 10].find(factor => factor * power >= rough)), values = [];
  for (let index = Math.ceil(from / step); index * step <= to; index++) values.push(index * step);
  return values;
}

// An axis is {from, to, show, log, unit, title}. One with `log` is widened to powers of ten.
function axis({from, to, log, unit}, start, end, count) {
  const map = log ? Math.log10 : value => value;
  const low = log ? Math.floor(map(from)) : from, high = Math.max(log ? Math.ceil(map(to)) : to, low + 1);
  const place = value => start + ((map(value) - low) / (high - low)) * (end - start);
  place.ticks = ticks(low, high, count, unit).map(value => (log ? 10 ** value : value));
  return place;
}

// `draw(pen, x, y)` and `describe(x, y, left, top)` get the two functions from values to pixels.
function chart({label, height, across, up, draw, describe}) {
  const left = 84, bottom = height - (across.title ? 40 : 24);
  let x, y;
  return surface(label, height, (pen, width) => {
    x = axis(across, left, width - 24, width / 130);
    y = axis(up, bottom, 10, height / 50);
    for (const value of y.ticks) {
      pen.fillStyle = theme("line");
      pen.fillRect(left, Math.round(y(value)), width - 24 - left, 1);
      pen.fillStyle = theme("soft");
      pen.textAlign = "right";
      pen.fillText(up.show(value), left - 8, y(value));
    }
    pen.textAlign = "center";
    for (const value of x.ticks) pen.fillText(across.show(value), x(value), bottom + 14);
    if (across.title) pen.fillText(across.title, (left + width) / 2, bottom + 32);
    pen.beginPath();
    pen.rect(left, 0, width - 24 - left, bottom + 1);
    pen.clip();
    draw(pen, x, y);
  }, (atX, atY) => x && atX >= left && describe(x, y, atX, atY));
}

function polyline(pen, color, points, dashes = []) {
  pen.strokeStyle = color;
  pen.lineWidth = 1.5;
  pen.setLineDash(dashes);
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
  pen.setLineDash([]);
}

function nearest(items, distance, reach = Infinity) {
  let best;
  for (const item of items) {
    const away = distance(item);
    if (away < reach) [best, reach] = [item, away];
  }
  return best;
}
