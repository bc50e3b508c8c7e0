// The report's sections on the AI Core: pipe use and the roofline.

const pipeNames = {
  mac_ratio: ["Cube", "Matrix arithmetic"], vec_ratio: ["Vector", "Vector arithmetic"],
  scalar_ratio: ["Scalar", "Addresses, loops and branches"], mte1_ratio: ["MTE1", "From L1 to L0"],
  mte2_ratio: ["MTE2", "Loads from memory"], mte3_ratio: ["MTE3", "Stores to memory"],
  fixpipe_ratio: ["FixPipe", "The cube's results, out of L0C"],
};

// A table of operators for each grouping that the data allows, with `columns` behind those that name a row.
function groupedTable(keep, columns, options) {
  const {type, name, shape} = data.operators, holder = el("div");
  const core = list => list.rows.some(row => row.core) && column.text("Core", "core");
  const groupings = [
    ["By type", type, [column.text("Type", "title"), core(type)]],
    ["By name", name, [column.text("Name", "title"), column.text("Type", "type")]],
    shape.rows.some(row => row.shapes) && ["By shape", shape, [
      column.text("Type", "title"), column.text("Input shapes", shapesOf), column.text("Data types", "dataTypes")]],
  ].filter(Boolean);
  const controls = el("span.controls");
  controls.append(...choices(groupings.map(([label]) => label), index => {
    const [, list, naming] = groupings[index], rows = list.rows.filter(keep);
    const total = list.total - (list.rows.length - rows.length);
    holder.replaceChildren(table([...naming, ...columns], rows, {total, controls, sortBy: "Total", ...options}));
  }));
  return holder;
}

const shapesOf = row => row.shapes?.replaceAll('"', "").replaceAll(";", "; ");

function pipesSection() {
  const {pipes, type} = data.operators;
  const counted = pipes.map((key, index) => ({key, index})).filter(({index}) => type.rows.some(row => row.pipes?.[index] != null));
  if (!counted.length) return null;
  const busiest = row => nearest(counted.filter(({index}) => row.pipes[index] > 0), ({index}) => -row.pipes[index]);
  return [
    el("p.soft", "The share of a core's cycles in which each pipe was busy, weighted by duration. Pipes run side by side, " +
       "and the busiest limits the kernel. A mixed kernel's scalar and MTE2 are those of the kind of core that it used more."),
    groupedTable(row => row.pipes, [
      column.time("Total", "total"),
      ...counted.map(({key, index}) => ({
        title: pipeNames[key][0], hint: `${pipeNames[key][1]} (${key})`, value: row => row.pipes[index],
        show: part => (part ? heat(part, show.share(part)) : "–"),
      })),
      column.text("Busiest", row => pipeNames[busiest(row)?.key]?.[0]),
    ], {first: 10}),
  ];
}

function rooflineSection(colorOf) {
  const {shape, total, cubePeak} = data.operators;
  const points = shape.rows.filter(row => row.operations && row.mean > 0).map(row =>
    ({...row, intensity: row.operations / row.bytes, rate: (1e9 * row.operations) / row.mean, flow: (1e9 * row.bytes) / row.mean}));
  if (!points.length) return null;
  const flow = most(points, point => point.flow), best = most(points, point => point.rate), roof = cubePeak || best;
  const least = key => 1 / most(points, point => 1 / point[key]), ridge = roof / flow;
  const across = {from: Math.min(least("intensity"), ridge) / 2, to: 2 * Math.max(most(points, point => point.intensity), ridge)};
  const roofName = `${cubePeak ? "the cube cores' FP16 peak at their rated clock" : "the best rate among these points"}, ${show.rate(roof, "FLOP/s")}`;
  return [
    el("p.soft", `${points.some(point => point.counted) ? "Operations are from the counters."
      : "Matrix products only, with operations from their shapes: --aic-metrics=ArithmeticUtilization counts those of every kernel."} ` +
      "Bytes are the sizes of a kernel's tensors, as if each were moved once. A point's area is its share of the time."),
    chart({
      label: "Roofline", height: 320,
      across: {...across, log: true, title: "FLOP per byte", show: value => `${+value.toPrecision(1)}`},
      up: {from: least("rate") / 2, to: 1.5 * Math.max(roof, best), log: true, show: value => show.rate(value, "FLOP/s").replace(/\.0+ /, " ")},
      draw(pen, x, y) {
        polyline(pen, theme("soft"), [[x(ridge / 1e9), y(roof / 1e9)], [x(ridge), y(roof)], [x(ridge * 1e9), y(roof)]], [5, 4]);
        pen.globalAlpha = 0.75;
        for (const point of points) {
          pen.fillStyle = colorOf(point.title);
          pen.beginPath();
          pen.arc(x(point.intensity), y(point.rate), Math.max(3.5, 26 * Math.sqrt(point.total / total)), 0, 2 * Math.PI);
          pen.fill();
        }
      },
      describe(x, y, left, top) {
        const point = nearest(points, point => Math.hypot(x(point.intensity) - left, y(point.rate) - top), 24);
        return point && [point.title, shapesOf(point), `${show.rate(point.rate, "FLOP/s")}, ${show.rate(point.flow, "B/s")}`,
                         `${show.time(point.total)} in ${show.counted(point.count, "run")}`];
      },
    }),
    el("p.soft", `The flat roof is ${roofName}. The slope is the best bandwidth among these points, ${show.rate(flow, "B/s")}.`),
    legend([...new Set(points.map(point => point.title))].slice(0, 10).map(title => [colorOf(title), title])),
    table([
      column.text("Type", "title"), column.text("Input shapes", shapesOf), column.time("Total", "total"),
      {title: "FLOP per byte", value: point => point.intensity, show: value => value.toFixed(value < 10 ? 2 : 0)},
      {title: "Rate", value: point => point.rate, show: value => show.rate(value, "FLOP/s")},
      {title: "Bandwidth", value: point => point.flow, show: value => show.rate(value, "B/s")},
    ], points, {first: 6, sortBy: "Total"}),
  ];
}
