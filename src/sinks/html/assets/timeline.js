// A timeline that zooms. Each row has its finest scale from the page, and coarser ones summed from that.

function newScale(room, reach) {
  const [start, end, busy] = [0, 1, 2].map(() => new Float64Array(room));
  return {reach, size: 0, start, end, busy, label: new Uint32Array(room), count: new Uint32Array(room)};
}

// The format is described in report_timeline.c.
function decodeRow(text, origin) {
  const scale = newScale(Math.ceil(text.length / 3), 0);
  let at = 0, time = origin;
  const next = () => {
    for (let value = 0, weight = 1; ; weight *= 32) {
      const code = text.charCodeAt(at++), digit = (code === 33 ? 92 : code) - 63;
      value += (digit & 31) * weight;
      if (!(digit & 32)) return value;
    }
  };
  while (at < text.length) {
    const index = scale.size++;
    scale.start[index] = time += next();
    const length = next(), label = next();
    scale.end[index] = time += length;
    scale.label[index] = label >> 1;
    scale.count[index] = label & 1 ? next() : 1;
    scale.busy[index] = label & 1 ? (length * next()) / 31 : length;
  }
  return scale;
}

// Merges the blocks that lie within `reach` ns, under the label of the busiest.
function coarser(fine, reach, length) {
  const scale = newScale(Math.min(fine.size, Math.ceil((2 * length) / reach) + 2), reach);
  for (let from = 0, to = -1, longest = 0; from < fine.size; from++) {
    if (to < 0 || fine.end[from] - scale.start[to] > reach) {
      scale.start[(to = scale.size++)] = fine.start[from];
      longest = -1;
    }
    scale.end[to] = fine.end[from];
    scale.busy[to] += fine.busy[from];
    scale.count[to] += fine.count[from];
    if (fine.busy[from] > longest) {
      longest = fine.busy[from];
      scale.label[to] = fine.label[from];
    }
  }
  return scale;
}

function firstEndingAfter(scale, time) {
  let low = 0, high = scale.size;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (scale.end[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Returns {element, zoom(start, length)}. `steps` are drawn above the lanes.
function timeline(source, steps, colorOf) {
  const gutter = 170, rowHeight = 20, top = steps.length ? 46 : 26, length = Math.max(source.length, 1);
  const labels = source.labels.map(([title, kind, shapes]) => ({
    title: title ?? (kind || "A span"), kind, shapes, named: title != null, color: colorOf(kind || title || ""), found: true,
  }));
  let height = top;
  const rows = source.lanes.flatMap(lane => {
    height += 6;
    const owner = lane.device < 0 ? "Host" : `Device ${lane.device}`;
    const what = lane.number == null && /stream|thread/.test(lane.kind) ? `other ${lane.kind}s`
      : /stream|thread/.test(lane.kind) ? `${lane.kind} ${lane.number}` : lane.kind;
    return lane.rows.map((text, index) => ({
      title: index ? "" : `${owner} ${what}`, onDevice: lane.device >= 0,
      y: (height += rowHeight) - rowHeight, scales: [decodeRow(text, source.start)],
    }));
  });
  const view = {start: source.start, length};
  const perPixel = () => view.length / Math.max(canvas.clientWidth - gutter, 1);
  const timeAt = x => view.start + (x - gutter) * perPixel();

  // The coarsest scale whose blocks are no wider than a pixel. Each is four times the one before.
  function scaleOf(row) {
    const level = Math.floor(Math.log2(perPixel()) / 2);
    if (level < 1 || row.scales[0].size < 500) return row.scales[0];
    return (row.scales[level] ??= coarser(row.scales.slice(0, level).findLast(Boolean), 4 ** level, length));
  }

  function drawText(pen, text, left, right, y) {
    const fits = Math.floor((right - left - 8) / 6.4);
    if (fits >= 3) pen.fillText(text.length > fits ? `${text.slice(0, fits - 1)}…` : text, left + 4, y, right - left - 8);
  }

  function drawRow(pen, row, place, width) {
    const scale = scaleOf(row);
    for (let at = firstEndingAfter(scale, view.start); at < scale.size; at++) {
      const left = Math.max(place(scale.start[at]), gutter), right = Math.min(place(scale.end[at]), width);
      if (left > width) break;
      const label = labels[scale.label[at]], several = scale.count[at] > 1;
      const busy = several ? scale.busy[at] / (scale.end[at] - scale.start[at] || 1) : 1;
      pen.globalAlpha = label.found ? 0.3 + 0.7 * busy : 0.1;
      pen.fillStyle = label.color;
      pen.fillRect(left, row.y + 1, right - left > 4 ? right - left - 1 : Math.max(right - left, 0.6), rowHeight - 2);
      if (right - left < 28) continue;
      pen.globalAlpha = label.found ? 1 : 0.3;
      pen.fillStyle = "#10151d";
      // Names share long prefixes, so where one does not fit, its type says more.
      const text = label.kind && 6.4 * label.title.length > right - left - 8 ? label.kind : label.title;
      drawText(pen, several ? `${text} +${scale.count[at] - 1}` : text, left, right, row.y + rowHeight / 2);
    }
    pen.globalAlpha = 1;
  }

  function draw(pen, width) {
    const each = perPixel(), place = time => gutter + (time - view.start) / each;
    const [soft, line, wash] = ["soft", "line", "wash"].map(theme);
    const marks = ticks(view.start, view.start + view.length, (width - gutter) / 130);
    const [unit, name] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => view.start + view.length >= size) ?? [1, "ns"];
    const digits = Math.max(0, Math.ceil(Math.log10(unit / (marks[1] - marks[0] || unit)) - 1e-9));
    for (const time of marks) {
      pen.fillStyle = line;
      pen.fillRect(Math.round(place(time)), 4, 1, height);
      pen.fillStyle = soft;
      pen.fillText(`${(time / unit).toFixed(digits)} ${name}`, place(time) + 5, 12);
    }
    for (const step of steps) {
      const left = Math.max(place(step.start), gutter), right = Math.min(place(step.start + step.length), width);
      if (right < left) continue;
      pen.fillStyle = line;
      pen.fillRect(left, 26, Math.max(right - left - 1, 0.6), rowHeight - 2);
      pen.fillStyle = soft;
      drawText(pen, `${right - left > 80 ? "Step " : ""}${step.number}`.padEnd(3), left, right, 35);
    }
    if (steps.length) pen.fillText("Steps", 0, 35);
    for (const row of rows) {
      if (row.title) {
        pen.fillStyle = wash;
        pen.fillRect(0, row.y - 3, width, 1);
        pen.fillStyle = soft;
        pen.fillText(row.title, 0, row.y + rowHeight / 2, gutter - 8);
      }
      drawRow(pen, row, place, width);
    }
    status.textContent = `${show.time(view.length)} in view`;
  }

  function blockAt(x, y) {
    const row = x >= gutter && rows.find(row => y >= row.y && y < row.y + rowHeight);
    if (!row) return null;
    const scale = scaleOf(row), under = firstEndingAfter(scale, timeAt(x));
    const away = at => Math.max(scale.start[at] - timeAt(x), timeAt(x) - scale.end[at]);
    const at = nearest([under - 1, under].filter(at => at >= 0 && at < scale.size), away, 3 * perPixel());
    return at == null ? null
      : {start: scale.start[at], length: scale.end[at] - scale.start[at], count: scale.count[at], ...labels[scale.label[at]]};
  }

  function describe(x, y) {
    const block = blockAt(x, y);
    return block && [
      block.named ? block.title : `${block.title} (its name is not in this page)`,
      block.count > 1 && `and ${show.count(block.count - 1)} more`,
      block.named && block.kind !== block.title && block.kind,
      block.shapes,
      `${show.time(block.length)}, from ${(block.start / 1e6).toFixed(6)} ms`,
    ];
  }

  let frame;
  function setView(start, span) {
    view.length = Math.min(Math.max(span, 50), length);
    view.start = Math.min(Math.max(start, source.start), source.start + length - view.length);
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(canvas.redraw);
  }
  const zoom = (start, span) => setView(start - span * 0.02, span * 1.04);
  function magnify(factor, time = view.start + view.length / 2) {
    const span = Math.min(Math.max(view.length * factor, 50), length);
    setView(time - ((time - view.start) * span) / view.length, span);
  }
  const pan = pixels => setView(view.start + pixels * perPixel(), view.length);

  const status = el("span.soft"), canvas = surface("Timeline", height + 4, draw, describe);
  let dragged;
  Object.assign(canvas, {
    tabIndex: 0,
    onpointerdown: event => ((dragged = event.clientX), canvas.setPointerCapture(event.pointerId)),
    onpointermove: event => event.buttons === 1 && dragged != null && (pan(dragged - event.clientX), (dragged = event.clientX)),
    onpointerup: () => (dragged = null),
    ondblclick: event => {
      const block = blockAt(event.offsetX, event.offsetY);
      if (block) zoom(block.start - block.length, 3 * block.length);
    },
    onkeydown: event => {
      if (event.ctrlKey || event.metaKey) return;
      ({w: () => magnify(0.7), s: () => magnify(1 / 0.7), a: () => pan(-80), d: () => pan(80)})[event.key]?.();
    },
  });
  Object.assign(canvas.style, {cursor: "grab", touchAction: "pan-y", outlineOffset: "4px"});
  // A plain wheel scrolls the page, until the timeline has been clicked.
  canvas.addEventListener("wheel", event => {
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX);
    else if (event.ctrlKey || event.metaKey || document.activeElement === canvas)
      magnify(Math.exp(event.deltaY / (event.deltaMode ? 10 : 300)), timeAt(event.offsetX));
    else return;
    event.preventDefault();
  }, {passive: false});

  function highlight({target}) {
    const word = target.value.trim().toLowerCase();
    for (const label of labels) label.found = `${label.title}\n${label.kind}`.toLowerCase().includes(word);
    canvas.redraw();
  }
  // Start-up on the host can dwarf the work, so the first view is that of the devices.
  const worked = rows.filter(row => row.onDevice).map(row => row.scales[0]);
  if (worked.length) {
    const start = Math.min(...worked.map(scale => scale.start[0]));
    zoom(start, Math.max(...worked.map(scale => scale.end[scale.size - 1])) - start);
  }
  const button = (text, onclick) => el("button", {onclick}, text);
  const element = [
    el("div.controls",
       button("Whole run", () => setView(source.start, length)),
       source.steps.map((step, index) =>
         button(`${index ? "Slowest" : "Median"} step (${step.number})`, () => zoom(step.start, step.length))),
       button("Zoom in", () => magnify(0.4)), button("Zoom out", () => magnify(2.5)),
       el("input", {type: "search", placeholder: "Highlight", ariaLabel: "Highlight", oninput: highlight}), status),
    canvas,
    el("p.soft", "Drag to move. Ctrl and the wheel, a double click, or W, A, S and D zoom and move.",
       source.reach > 0 && ` To keep this file small, tasks within ${show.time(source.reach)} are merged, and calls further: ` +
         "cairn report --step=N or --from and --to keep each task of a part, and cairn trace keeps all."),
  ];
  return {element, zoom};
}
