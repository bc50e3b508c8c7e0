// What every kind of page shares: its data, elements, units, and the frame. Text becomes text nodes only.
const data = JSON.parse(document.getElementById("data").textContent);

// el("p.soft", {title: "…"}, children…). The properties are optional, and null or false children are skipped.
function el(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    const {style, ...properties} = children.shift();
    Object.assign(element, properties);
    Object.assign(element.style, style);
  }
  element.append(...children.flat(Infinity).filter(child => child != null && child !== false));
  return element;
}

const sum = (items, value = item => item) => items.reduce((total, item) => total + value(item), 0);
const most = (items, value = item => item) => items.reduce((top, item) => Math.max(top, value(item)), 0);

function scaled(value, base, units) {
  if (!Number.isFinite(value)) return "–";
  let unit = 0;
  for (; Math.abs(value) >= base && unit < units.length - 1; unit++) value /= base;
  const size = Math.abs(value);
  return `${value.toFixed(size >= 100 || (!unit && Number.isInteger(value)) ? 0 : size >= 10 ? 1 : 2)} ${units[unit]}`;
}

const show = {
  time: ns => scaled(ns, 1000, ["ns", "µs", "ms", "s"]),
  bytes: size => scaled(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]),
  rate: (perSecond, unit) => scaled(perSecond, 1000, ["", "k", "M", "G", "T", "P"].map(prefix => prefix + unit)),
  count: count => (count == null ? "–" : count.toLocaleString("en-US")),
  share: part => (Number.isFinite(part) ? `${(100 * part).toFixed(1)}%` : "–"),
  counted: (count, noun) => `${show.count(count)} ${noun}${count === 1 ? "" : "s"}`,
};

const theme = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const palette = ["#5b8fe8", "#f0a04b", "#45b5a5", "#e5786d", "#a488dd", "#8dbb55", "#e58bbd", "#58b7dd", "#c9ae45", "#b08b72"];

const swatch = color => el("i.swatch", {style: {background: color}});
const legend = entries => el("div.legend", entries.map(([color, text]) => el("span", swatch(color), text)));

// Large numbers, from [value, label] pairs. Other entries are skipped.
const figures = pairs =>
  el("div.figures", pairs.filter(Boolean).map(([value, label]) => el("div", el("b", value), el("span.soft", label))));

const meter = (part, color = "var(--accent)") =>
  el("span.meter", el("span", el("i", {style: {width: `${100 * part}%`, background: color}})), el("span", show.share(part)));

// A table's cell, as dark as `part` is near 1.
const heat = (part, text) =>
  el("span.heat", {style: {background: `rgba(224, 138, 30, ${0.75 * Math.min(part, 1)})`}}, text);

const folded = (title, lines) =>
  lines.length > 0 && el("details", el("summary", title), el("ul", lines.map(line => el("li", line))));

// Buttons of which one is pressed. The first is chosen at once.
function choices(labels, choose) {
  const press = index => {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === index));
    choose(index);
  };
  const buttons = labels.map((label, index) => el("button", {onclick: () => press(index)}, label));
  press(0);
  return buttons;
}

const tip = el("div", {id: "tip", hidden: true});

// Without lines it is hidden.
function showTip(event, lines) {
  tip.hidden = !lines;
  if (!lines) return;
  tip.replaceChildren(...lines.filter(Boolean).map(line => el("div", line)));
  tip.style.left = tip.style.top = 0;
  const beside = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
  const left = beside(event.clientX, tip.offsetWidth, innerWidth - 16);
  tip.style.top = `${beside(event.clientY, tip.offsetHeight, innerHeight)}px`;
  tip.style.left = `${left}px`;
}

// `sections` are [title, content] pairs; one without content is left out.
function showPage({title, facts, notices, sections}) {
  const shown = sections.filter(([, content]) => content);
  const id = name => name.toLowerCase().replaceAll(" ", "-");
  document.title = `${title} · Cairn`;
  document.body.append(
    el("header", el("h1", title), el("p.soft", facts.filter(Boolean).join("  ·  "))),
    el("nav", el("div", shown.map(([name]) => el("a", {href: `#${id(name)}`}, name)))),
    el("main",
       notices.filter(Boolean).map(notice => el("div.notice", notice)),
       shown.map(([name, content]) => el("section", {id: id(name)}, el("h2", name), content))),
    tip);
  addEventListener("scroll", () => showTip());
}
