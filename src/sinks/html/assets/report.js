// The page of `cairn report`.

// The types with most time have a colour each, the same in every section. The rest share paler ones.
const typeColors = new Map([...new Set(data.operators.type.rows.map(row => row.title))]
  .slice(0, palette.length).map((title, rank) => [title, palette[rank]]));
function colorOf(kind) {
  let hash = 0;
  for (let at = 0; at < kind.length; at++) hash = (hash * 31 + kind.charCodeAt(at)) % 359;
  return typeColors.get(kind) ?? `hsl(${hash} 24% 72%)`;
}

// A breakdown is these three, and then all communication, hidden or not.
const uses = [["Computing", "accent"], ["Communication, not overlapped", "warm"], ["Idle", "idle"]];
const wholeOf = parts => parts[0] + parts[1] + parts[2];
const useLegend = text => legend(uses.map(([title, color], at) => [`var(--${color})`, title + text(at)])
  .filter((_, at) => at !== 1 || data.communication.total > 0));
const busyDevices = data.devices.filter(device => wholeOf(device.parts) > 0);
const stepped = data.devices.filter(device => device.steps);
const run = data.hasStarts && data.timeline.lanes.length > 0 && timeline(data.timeline, stepped[0]?.steps.list.rows ?? [], colorOf);
const spreadColumns = [
  column.count("Runs", "count"), column.time("Mean", "mean"), column.time("Min", "least"), column.time("p50", "p50"),
  column.time("p90", "p90"), column.time("p99", "p99"), column.time("Max", "most"),
];

function whereTimeWent() {
  if (!data.hasGaps) return el("div", el("h3", "Where the time went"), el("p.soft", "The file does not say when tasks started."));
  return el("div", el("h3", "Where the time went"), busyDevices.map(({id, parts}) => [
    busyDevices.length > 1 && el("span.soft", `Device ${id}: ${show.time(wholeOf(parts))}`),
    el("div.stack", uses.map(([title, color], at) => el("span", {
      title: `${title}: ${show.time(parts[at])}`,
      style: {width: `${(100 * parts[at]) / wholeOf(parts)}%`, background: `var(--${color})`},
    }))),
  ]), useLegend(at => `: ${show.time(sum(busyDevices, device => device.parts[at]) / busyDevices.length)}`),
  busyDevices.length > 1 && el("p.soft", "Figures are the mean of the devices."));
}

function findingsList() {
  const {findings, unchecked} = data.advice;
  const card = finding => el("div.finding",
    el("div", el("span.soft", "saves up to"), el("b", show.time(finding.saving))),
    el("div", el("h3", finding.title, data.devices.length > 1 && el("span.soft", `  device ${finding.device}`)),
       el("p", finding.evidence), el("p.soft", finding.action),
       finding.operatorCount === 1 ? el("p.soft", `In ${finding.operators[0]}`)
         : folded(`In ${finding.operators[0]} and ${show.count(finding.operatorCount - 1)} more`, finding.operators)));
  return [
    el("h3", "Findings"),
    el("p.soft", findings.total ? "The largest first. They overlap, so their savings do not add up."
      : data.advice.hasKernels ? "No rule found anything to change." : "Not checked: there is no finished kernel."),
    findings.rows.slice(0, 3).map(card),
    findings.rows.length > 3 && el("details", el("summary", show.counted(findings.rows.length - 3, "more finding")), findings.rows.slice(3).map(card)),
    findings.total > findings.rows.length && el("p.soft", `cairn stats lists all ${findings.total}.`),
    folded(`${show.counted(unchecked.length, "rule")} had no data`, unchecked.map(rule => `${rule.title}: collect with ${rule.flag}`)),
  ];
}

function overviewSection() {
  const {type, total, runs} = data.operators, steps = stepped[0]?.steps;
  const whole = sum(busyDevices, device => wholeOf(device.parts)), timed = data.hasGaps && whole > 0;
  const share = at => show.share(sum(busyDevices, device => device.parts[at]) / whole);
  const top = type.rows.slice(0, 6), rest = total - sum(top, row => row.total);
  const slices = [...top.map(row => [colorOf(row.title), row.title, row.total]),
                  ...(type.total > top.length ? [["var(--idle)", "Others", rest]] : [])];
  return [
    figures([
      timed ? [show.time(most(busyDevices, device => wholeOf(device.parts))), "on the device"] : [show.time(total), "in operators"],
      timed && [share(0), "computing"], timed && data.communication.total > 0 && [share(1), "waiting for communication"],
      timed && [share(2), "idle"], [show.count(runs), "operators run"],
      steps && [show.time(steps.p50), `median of ${show.counted(steps.count, "step")}`], steps && [show.time(steps.p99), "p99 step"],
    ]),
    el("div.columns", busyDevices.length > 0 && whereTimeWent(), total > 0 && el("div", el("h3", "Operator time by type"),
      el("div.stack", slices.map(([background, title, ns]) => el("span", {title, style: {width: `${(100 * ns) / total}%`, background}}))),
      legend(slices.map(([color, title, ns]) => [color, `${show.share(ns / total)} ${title}`])))),
    findingsList(),
    folded("Notes on the capture", data.notes.rows),
  ];
}

function operatorsSection() {
  const {total, type} = data.operators;
  return type.total > 0 && groupedTable(() => true, [
    {title: "Share", value: row => row.total / total, show: (part, row) => meter(part, colorOf(row.type ?? row.title))},
    column.time("Total", "total"), ...spreadColumns,
  ]);
}

function torchSection() {
  const {total, operators, modules, unjoined} = data.torch;
  const ranking = (title, list, more) => list.total > 0 && table([
    column.text(title, "title"), more,
    {title: "Share", value: row => row.self / total, show: part => meter(part, "var(--accent)")},
    column.time("Self", "self"), column.time("Total", "total"), column.time("Backward", "backward"), column.count("Kernels", "kernels"),
  ], list.rows, {first: 8, total: list.total, sortBy: "Self"});
  return [
    el("p.soft", "Device time by what launched it. Total includes the operators or modules inside, and Backward is a part of Self."),
    ranking("Operator", operators, false),
    ranking("Module", modules, column.text("Inside", "inside")) || el("p.soft", "For modules, profile with with_modules=True."),
    unjoined.map(({kernels, reason}) => el("p.soft", `${show.counted(kernels, "kernel")} without an operator: ${reason}.`)),
  ];
}

function deviceSteps({steps}) {
  const {rows, total} = steps.list;
  const zoomTo = step => run && (run.zoom(step.start, step.length), document.getElementById("timeline").scrollIntoView());
  let pointed;
  const bars = chart({
    label: "Step times", height: 200,
    across: {from: -0.5, to: rows.length - 0.5, show: index => `${rows[index].number}`},
    up: {from: 0, to: steps.most * 1.05, show: show.time},
    draw(pen, x, y) {
      const room = x(1) - x(0), width = Math.min(room > 4 ? room * 0.8 : room, 60);
      uses.forEach(([, color], at) => {
        pen.fillStyle = theme(color);
        rows.forEach((step, index) => {
          const below = sum(step.parts.slice(0, at)), above = y(below + step.parts[at]);
          pen.fillRect(x(index) - width / 2, above, width, y(below) - above);
        });
      });
      polyline(pen, theme("ink"), [[x(-0.5), y(steps.p50)], [x(rows.length), y(steps.p50)]], [3, 4]);
    },
    describe(x, y, left) {
      pointed = rows[Math.round((left - x(0)) / (x(1) - x(0)))];
      return pointed && [`Step ${pointed.number}: ${show.time(pointed.length)}`,
                         ...uses.map(([title], at) => `${title}: ${show.time(pointed.parts[at])}`)];
    },
  });
  bars.onclick = () => pointed && zoomTo(pointed);
  return [
    el("p.soft", `${show.counted(total, "step")}, from ${steps.origin}. p50 ${show.time(steps.p50)} (the dotted line), ` +
       `p90 ${show.time(steps.p90)}, p99 ${show.time(steps.p99)}, slowest ${show.time(steps.most)}.`,
       steps.stride > 1 && ` Shown is the slowest of every ${steps.stride}.`, run && " Click one to see it in the timeline."),
    bars, useLegend(() => ""),
    table([
      column.count("Step", "number"), column.time("Start", "start"), column.time("Duration", "length"),
      {title: "Against p50", value: step => step.length / steps.p50 - 1, show: part => (part > 0 ? "+" : "") + show.share(part)},
      ...uses.map(([title], at) => data.hasGaps && (at !== 1 || data.communication.total > 0) && column.time(title, step => step.parts[at])),
    ], rows, {first: 5, sortBy: "Duration", onPick: zoomTo}),
  ];
}

function stepsSection() {
  if (!stepped.length) return null;
  const holder = el("div");
  const buttons = choices(stepped.map(device => `Device ${device.id}`), index => holder.replaceChildren(el("div", deviceSteps(stepped[index]))));
  return [stepped.length > 1 && el("div.controls", buttons), holder];
}

function memorySection() {
  const {curves, operators} = data.memory, lines = curves.rows;
  if (!lines.length) return null;
  const peak = line => most(line.points, point => point[1]), color = at => palette[at % palette.length];
  const title = line => (data.devices.length > 1 ? `Device ${line.device}: ${line.title}` : line.title);
  const top = most(lines, peak), from = Math.min(...lines.map(line => line.points[0][0]));
  return [
    chart({
      label: "Memory in use", height: 220,
      across: {from, to: Math.max(...lines.map(line => line.points.at(-1)[0])), show: show.time},
      up: {from: 0, to: top * 1.08, show: show.bytes, unit: 1024 ** Math.floor(Math.log2(top || 1) / 10)},
      draw: (pen, x, y) => lines.forEach(({points}, at) => polyline(pen, color(at), points.flatMap(([time, size], index) =>
        [[x(time), y(size)], [points[index + 1] ? x(points[index + 1][0]) : x(time) + 6, y(size)]]))),
      describe: (x, y, left) => ["Memory in use", ...lines.slice(0, 16).map(line =>
        `${title(line)}: ${show.bytes(line.points.findLast(([time]) => x(time) <= left)?.[1])}`)],
    }),
    legend(lines.map((line, at) => [color(at), `${title(line)}, peak ${show.bytes(peak(line))}`])),
    operators.total > 0 && table([
      column.text("Operator", "title"), column.bytes("Largest allocation", "most"), column.count("Allocations", "count"),
      column.bytes("Allocated in all", "total"),
    ], operators.rows, {first: 6, total: operators.total, sortBy: "Largest allocation"}),
  ];
}

function communicationSection() {
  const {rows, total} = data.communication;
  if (!total) return null;
  const all = sum(data.devices, device => device.parts[3]), exposed = sum(data.devices, device => device.parts[1]);
  return [
    data.hasStarts && figures([[show.time(all), data.devices.length > 1 ? "communicating, on all devices" : "communicating"],
                               [show.time(exposed), "not overlapped"], [show.share(1 - exposed / all), "hidden by computing"]]),
    table([
      column.text("Operator", "title"), column.text("Group", "group"), data.devices.length > 1 && column.count("Device", "device"),
      column.count("Elements", "elements"), column.time("Total", "total"),
      data.hasStarts && column.time("Not overlapped", "exposed"), ...spreadColumns,
    ], rows, {first: 10, total, sortBy: "Total"}),
  ];
}

function callsSection() {
  const {rows, total} = data.calls;
  return total > 0 && [
    el("p.soft", "Time on the host. Levels nest, so their totals do not add up."),
    table([column.text("API", "title"), column.text("Level", "level"), column.time("Total", "total"), ...spreadColumns],
          rows, {first: 8, total, sortBy: "Total"}),
  ];
}

function lossNotice() {
  const {rows, total} = data.losses;
  return total > 0 && [
    el("b", "Some data is lost, so figures may be too low."),
    el("ul", rows.map(loss => el("li", [loss.file, loss.cause, loss.records && show.counted(loss.records, "record"), loss.effect]
      .filter(Boolean).join(" · "))), total > rows.length && el("li", `and ${total - rows.length} more`)),
  ];
}

const sections = [
  ["Overview", overviewSection()], ["Timeline", run?.element], ["Operators", operatorsSection()],
  ...(data.torch ? [["PyTorch", torchSection()]] : []), ["Pipes", pipesSection()],
  ["Roofline", rooflineSection(colorOf)], ["Steps", stepsSection()], ["Memory", memorySection()],
  ["Communication", communicationSection()], ["Host calls", callsSection()],
];
const whyAbsent = {
  Timeline: data.fromCsv ? "the file has no exact start times" : "no task or call was recorded",
  Operators: "none ran, or they were not collected: --task-time=on",
  Pipes: "collect with --ai-core=on --aic-metrics=PipeUtilization",
  Roofline: "collect with --task-time=l1 --aic-metrics=ArithmeticUtilization",
  Steps: "nothing marks them or repeats; --step-range=NAME takes them from an mstx range",
  Memory: "collect with --sys-hardware-mem=on or --task-memory=on",
  Communication: "no collective was recorded",
  "Host calls": data.fromCsv ? "a CSV file has none" : "none was recorded",
};
const absent = sections.filter(([, content]) => !content).map(([name]) => `${name}: ${whyAbsent[name]}.`);
sections[0][1].push(folded(`${show.counted(absent.length, "section")} had no data`, absent));

showPage({
  title: data.title,
  facts: [
    "Cairn report", data.fromCsv ? "from a CSV file" : data.chip, show.counted(data.devices.length, "device"),
    show.counted(sum(data.devices, device => device.tasks), "task"), data.selected && `only ${data.selected}`,
  ],
  notices: [
    data.simulated && "This capture is from the simulated device: its times are not those of real hardware.",
    lossNotice(),
    !data.hasStarts && data.notes.rows.join(" "),
  ],
  sections,
});
