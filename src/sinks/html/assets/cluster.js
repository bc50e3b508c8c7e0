// The page of `cairn cluster`.

const uses = [["Computing", "accent"], ["Communication", "teal"], ["Waiting for others", "warm"], ["Idle", "idle"]];
const ranks = data.ranks.map(([number, host, card, peers, parts, excess, late, caused, offset], index) =>
  ({index, number, host, hostName: data.hosts[host] || "(unnamed)", card, peers, parts, total: sum(parts), excess, late, caused, offset}));
const placeOf = rank => `${rank.hostName}${rank.card == null ? "" : `, card ${rank.card}`}`;
const signed = time => `${time > 0 ? "+" : ""}${show.time(time)}`;
const rankAxis = title => ({title, count: ranks.length, label: index => `${ranks[index].number}`});
const blamed = new Set(data.culprits.rows.filter(culprit => culprit.scope !== "link").flatMap(culprit => culprit.ranks));
const stack = (parts, whole, style) => el("div.stack", {style}, uses.map(([title, color], at) =>
  el("span", {title: `${title}: ${show.time(parts[at])}`, style: {width: `${(100 * parts[at]) / whole}%`, background: `var(--${color})`}})));
const meanParts = members => uses.map((_, at) => sum(members, rank => rank.parts[at]) / members.length);

// A step is [rank, column, number, is slow, excess, and the four uses], with times in units.
const steps = data.steps.cells.map(([x, y, number, marked, ...times]) => {
  const [excess, ...parts] = times.map(time => time * data.steps.unit);
  return {x, y, number, marked, excess, parts, total: sum(parts)};
});

// Buttons above one of several things, from [label, make] pairs.
function switched(options) {
  const holder = el("div");
  const buttons = choices(options.map(([label]) => label), index => holder.replaceChildren(...[options[index][1]()].flat()));
  return [el("div.controls", buttons), holder];
}

// Colours `cells` from 0 to the highest value, or to `floor`, below which differences are noise.
function mapOf(cells, value, {floor = 0, shown = show.time, from = 0, ...options}) {
  const to = Math.max(floor, most(cells, value));
  return heatMap({
    ...options, scale: part => shown(from + part * (to - from)),
    cells: cells.map(cell => ({...cell, heat: to > from ? (value(cell) - from) / (to - from) : 0})),
  });
}

function overviewSection() {
  const parts = meanParts(ranks), whole = sum(parts), {rows, total} = data.culprits;
  const card = culprit => el("div.finding",
    el("div", el("span.soft", "loses"), el("b", show.time(culprit.lost))),
    el("div", el("h3", culprit.what), el("p", culprit.evidence), el("p.soft", culprit.advice)));
  return [
    figures([[show.count(ranks.length), "ranks"], [show.count(data.hosts.length), "hosts"], [show.count(data.steps.count), "steps"],
             ...uses.map(([title], at) => [show.share(parts[at] / whole), title.toLowerCase()])]),
    el("h3", "Findings"),
    el("p.soft", total ? "The costliest first." : "No rank, host or link was found to be slower than its peers."),
    rows.slice(0, 5).map(card),
    rows.length > 5 && el("details", el("summary", show.counted(rows.length - 5, "more finding")), rows.slice(5).map(card)),
    total > rows.length && el("p.soft", `cairn cluster --json lists all ${show.count(total)}.`),
    data.notes.rows.map(note => el("p.soft", note)),
  ];
}

function stepsSection() {
  if (!steps.length) return null;
  const {columns, count} = data.steps;
  const options = {
    label: "Steps by rank", across: rankAxis("Rank"), down: {title: "Step", count: columns.length, label: index => `${columns[index]}`},
    describe: step => [
      `Rank ${ranks[step.x].number}, step ${step.number}${step.marked ? ": slow" : ""}`, placeOf(ranks[step.x]),
      `${show.time(step.total)} in all`, ...uses.map(([title], at) => `${title}: ${show.time(step.parts[at])}`),
      `Own work against its peers': ${signed(step.excess)}`],
  };
  const floor = sum(steps, step => step.total) / steps.length / 10;
  return [
    el("p.soft", "Ranks wait for each other, so their steps last about as long. What tells them apart is their own work, computing and " +
       "idling, against the median of their peers'. Slow steps are framed." +
       (count > columns.length ? " Each row stands for several steps, and shows a rank's worst." : "")),
    switched([
      ["Against peers", () => mapOf(steps, step => step.excess, {...options, floor})],
      ["Step time", () => mapOf(steps, step => step.total, options)],
      ...uses.map(([title], at) => [title, () => mapOf(steps, step => step.parts[at], options)]),
    ]),
  ];
}

function hostsSection() {
  const filled = data.hosts.map(() => 0);
  const cells = ranks.map(rank => ({rank, x: rank.host, y: filled[rank.host]++, marked: blamed.has(rank.index)}));
  const options = {
    label: "Ranks by host", across: {title: "Host, by its first rank", count: data.hosts.length, label: index => `${first.get(index)}`},
    down: {title: "Rank on the host", count: most(filled), label: index => `${index}`},
    describe: ({rank}) => [`Rank ${rank.number}`, placeOf(rank), `Own work against its peers': ${signed(rank.excess)}`,
                           `Others waited ${show.time(rank.caused)} for it`,
                           ...uses.map(([title], at) => `${title}: ${show.time(rank.parts[at])}`)],
  };
  const first = new Map(cells.filter(cell => !cell.y).map(cell => [cell.x, cell.rank.number]));
  return [
    el("p.soft", "A slow machine is a column, and a slow card a cell. Ranks with a finding are framed. Pipeline stages differ by design."),
    switched([
      ["Against peers", () => mapOf(cells, cell => cell.rank.excess, {...options, floor: sum(meanParts(ranks)) / 20})],
      ["Wait caused", () => mapOf(cells, cell => cell.rank.caused, options)],
      ...uses.map(([title], at) => [title, () => mapOf(cells, cell => cell.rank.parts[at], options)]),
    ]),
  ];
}

function linksSection() {
  const links = data.links.rows.map(([y, x, medium, size, rate, slowdown, marked]) => ({x, y, medium, size, rate, slowdown, marked}));
  if (!links.length) return el("p.soft", "The captures record no transfers between ranks. Level 1 does.");
  const rate = value => show.rate(value, "B/s"), times = value => (value == null ? "–" : `${value.toFixed(2)}×`);
  const options = {
    label: "Bandwidth matrix", across: rankAxis("To rank"), down: rankAxis("From rank"),
    describe: link => [
      `Rank ${ranks[link.y].number} to ${ranks[link.x].number}${link.marked ? ": slow" : ""}`,
      `${placeOf(ranks[link.y])} to ${placeOf(ranks[link.x])}`, `${show.bytes(link.size)} over ${link.medium} at ${rate(link.rate)}`,
      link.slowdown != null && `${times(link.slowdown)} the time of links like it`],
  };
  return [
    el("p.soft", "Bandwidth depends on the medium and the size of transfers, so a link is judged by the time that links like it " +
       "take for the same transfers. Slow links are framed."),
    switched([
      ["Against links like it", () => mapOf(links, link => link.slowdown ?? 1, {...options, from: 1, floor: 2, shown: times})],
      ["Bandwidth", () => mapOf(links, link => link.rate ?? 0, {...options, shown: rate})],
      ["Bytes", () => mapOf(links, link => link.size, {...options, shown: show.bytes})],
    ]),
    table([
      column.text("From", link => `Rank ${ranks[link.y].number} (${placeOf(ranks[link.y])})`),
      column.text("To", link => `Rank ${ranks[link.x].number} (${placeOf(ranks[link.x])})`),
      column.text("Medium", "medium"), column.bytes("Moved", "size"),
      {title: "Bandwidth", value: link => link.rate, show: rate}, {title: "Against links like it", value: link => link.slowdown, show: times},
    ], links, {first: 6, sortBy: "Against links like it", total: data.links.total}),
  ];
}

function ranksSection() {
  const longest = most(ranks, rank => rank.total), members = data.peerSets.map(() => []);
  for (const rank of ranks) members[rank.peers].push(rank);
  const sets = data.peerSets.map((list, index) => ({list, index, count: members[index].length, parts: meanParts(members[index])}));
  const timeColumns = [
    {title: "Time", value: row => sum(row.parts), show: (_, row) => stack(row.parts, longest, {width: "180px", height: "12px", margin: "0 0 0 auto"})},
    ...uses.map(([title], at) => column.time(title, row => row.parts[at])),
  ];
  return [
    legend(uses.map(([title, color]) => [`var(--${color})`, title])),
    table([
      column.text("Rank", rank => `${rank.number}`.padStart(`${ranks.at(-1).number}`.length)), column.text("Host", "hostName"),
      column.count("Card", "card"), column.count("Peer set", "peers"), ...timeColumns,
      column.count("Came last", "late", "Collectives to which it came last"),
      column.time("Wait caused", "caused", "All ranks' waits that lead back to it"),
      column.time("Clock", "offset", "Added to its times, this gives the first rank's"),
    ], ranks, {first: 10, sortBy: "Wait caused"}),
    el("h3", "Peer sets"),
    el("p.soft", "Ranks that do the same work by design, with their mean times. A rank is compared only within its set."),
    table([column.count("Set", "index"), column.text("Ranks", "list"), column.count("Count", "count"), ...timeColumns], sets, {first: 8}),
  ];
}

const problemsSection = () => data.problems.total > 0 && table(
  [column.text("Ranks", "ranks"), column.text("State", "kind"), column.text("Capture", "capture"), column.text("Cause", "cause")],
  data.problems.rows, {total: data.problems.total});

showPage({
  title: data.title,
  facts: [show.counted(ranks.length, "rank"), show.counted(data.hosts.length, "host"), show.counted(data.peerSets.length, "peer set")],
  notices: [
    data.simulated && "The devices were simulated: the times are modelled, not measured.",
    data.problems.total > 0 && "Some ranks are missing, damaged or not used: see Problems. The rest were analysed.",
  ],
  sections: [["Overview", overviewSection()], ["Steps", stepsSection()], ["Hosts", hostsSection()], ["Links", linksSection()],
             ["Ranks", ranksSection()], ["Problems", problemsSection()]],
});
