// A table that sorts and searches, and holds only the rows in view.
//
// A column is {title, value(row), show(value, row), text, hint}: `value` sorts, `show` gives a string or an
// element, and a `text` column is searched. `total` also counts the rows that the page left out.
function table(columns, rows, {total = rows.length, first = 15, sortBy, controls, onPick} = {}) {
  columns = columns.filter(Boolean);
  let sorted = columns.find(column => column.title === sortBy), descending = true, limit = first;
  const search = el("input", {type: "search", placeholder: "Search", ariaLabel: "Search", oninput: () => fill(first)});
  const more = el("button", {onclick: () => fill(limit * 4)}, "Show more");
  const status = el("span.soft"), body = el("tbody");
  const heads = columns.map(column =>
    el(column.text ? "th.text" : "th", el("button", {title: column.hint ?? "", onclick: () => sort(column)}, column.title)));

  function sort(column) {
    descending = column === sorted ? !descending : !column.text;
    sorted = column;
    fill(limit);
  }

  function compare(left, right) {
    const a = sorted.value(left), b = sorted.value(right);
    if (a == null || b == null) return (a == null) - (b == null);
    return (a < b ? -1 : a > b ? 1 : 0) * (descending ? -1 : 1);
  }

  function cell(column, row) {
    const value = column.value(row), shown = column.show ? column.show(value, row) : value;
    return column.text ? el("td.text", {title: value ?? ""}, shown) : el("td", shown);
  }

  function fill(count) {
    limit = count;
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = rows.filter(row =>
      words.every(word => columns.some(column => column.text && column.value(row)?.toLowerCase().includes(word))));
    if (sorted) found.sort(compare);
    heads.forEach((head, at) => (head.ariaSort = columns[at] !== sorted ? null : descending ? "descending" : "ascending"));
    body.replaceChildren(...found.slice(0, limit).map(row =>
      el(onPick ? "tr.link" : "tr", {onclick: () => getSelection().isCollapsed && onPick?.(row)},
         columns.map(column => cell(column, row)))));
    more.hidden = found.length <= limit;
    status.textContent = `${show.count(body.rows.length)} of ${show.counted(found.length, "row")}.` +
      (total > rows.length ? ` This page holds the top ${show.count(rows.length)} of ${show.count(total)}.` : "");
  }

  fill(first);
  const short = rows.length <= first && total === rows.length;
  return el("div",
    (controls || !short) && el("div.controls", controls, columns.some(column => column.text) && search),
    el("div.scroll", el("table", el("thead", el("tr", heads)), body)),
    !short && el("div.controls", more, status));
}

// Columns over a member of the rows, or over a function of them.
const columnOf = more => (title, key, hint) =>
  ({title, hint, value: typeof key === "function" ? key : row => row[key], ...more});
const column = {
  text: columnOf({text: true}),
  count: columnOf({show: show.count}),
  time: columnOf({show: show.time}),
  bytes: columnOf({show: show.bytes}),
  share: columnOf({show: part => meter(part)}),
};
