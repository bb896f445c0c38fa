// Outputs as cards: those that pass the filters, or all that answer one task.

import { get, mediaOf } from "./api.js";
import { counted, DECIDERS, empty, h, keyLink, verdict } from "./dom.js";
import { filterBar, filtersIn, matching } from "./filters.js";
import { picture } from "./panels.js";
import { link } from "./route.js";
import { thumbnail } from "./thumbnails.js";

const PAGE_SIZE = 60;

export async function outputsPage(query) {
  const filters = filtersIn(query);
  const all = await get("rows");
  const rows = matching(all, filters);
  const pages = Math.ceil(rows.length / PAGE_SIZE);
  // The row that the person comes from may have left the list by its verdict; the next one then stands for it.
  const listed = new Set(rows);
  const focused = query.row && (all.slice(all.findIndex((row) => row.id === query.row)).find((row) => listed.has(row)) ?? rows.at(-1));
  const asked = parseInt(query.page) || Math.floor(rows.indexOf(focused) / PAGE_SIZE) + 1;
  const page = Math.max(Math.min(asked, pages), 1);
  const shown = rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const turn = (to) => to >= 1 && to <= pages && link("outputs", { ...filters, page: to });
  const pager = () => pages > 1 && [keyLink("Previous", "[", turn(page - 1)), `Page ${page} of ${pages}`, keyLink("Next", "]", turn(page + 1))];
  const tally = ["correct", "incorrect", "ambiguous", "error"]
    .map((name) => [name, matching(rows, { verdict: name }).length])
    .map(([name, count]) => count > 0 && h("span", {}, verdict(name), ` ${count}`));
  return h("div", {},
    filterBar(all, filters),
    h("div.toolbar", {},
      h("h1", {}, counted(rows.length, "output")), tally, h("span.gap"),
      pager(),
      keyLink("Step through", "j", shown.length > 0 && link("output", { ...filters, row: shown[0].id }))),
    rows.length ? cards(shown, filters, focused?.id) : empty("No output passes these filters"),
    h("div.toolbar.foot", {}, pager()));
}

export async function taskPage({ task }) {
  const all = await get("rows");
  const rows = all.filter((row) => row.task === task);
  if (!rows.length) return empty("These results have no such task");
  const first = await get(`rows/${rows[0].id}`);
  const tasks = [...new Set(all.map((row) => row.task))];
  const beside = (step) => tasks[tasks.indexOf(task) + step] && link("task", { task: tasks[tasks.indexOf(task) + step] });
  const figure = (name, caption) => h("figure", {}, h("figcaption", {}, caption), picture(mediaOf(first)(name), caption));
  const models = [...Map.groupBy(rows, (row) => row.model)].map(([model, own]) =>
    h("section", {},
      h("h2", {}, model, h("span.faint", {}, ` ${matching(own, { verdict: "correct" }).length} of ${own.length} correct`)),
      cards(own, { task })));
  return h("div", {},
    h("div.toolbar", {},
      h("h1", {}, `Task ${task}`), h("span.faint", {}, `${first.type} · ${first.subtype}`), h("span.gap"),
      keyLink("Previous task", "k", beside(-1)), keyLink("Next task", "j", beside(1)), keyLink("Key", "e", link("key", { task }))),
    h("p.prompt", {}, first.prompt),
    h("div.task", {},
      h("aside", {}, figure("puzzle", "Puzzle"), figure("answer", "Right answer")),
      h("div.models", {}, models)));
}

export const cards = (rows, filters, focused) => h("div.cards", {}, rows.map((row) => card(row, filters, focused)));

function card(row, filters, focused) {
  return h("a.card", { href: link("output", { ...filters, row: row.id }), "data-focus": row.id === focused },
    h("div.thumbnail", {},
      row.missing ? h("p.absent", {}, "there is no output") : thumbnail(mediaOf(row)("thumbnail")),
      row.video && h("span.tag", {}, "▶ video")),
    h("p", {}, verdict(row.verdict), " ", h("code.faint", {}, row.reason), " ", row.by !== "cv" && h("span.tag", {}, DECIDERS[row.by])),
    h("p.explanation", {}, row.explanation),
    row.due && h("p.pending", {}, "Due for scoring again"),
    row.lapsed && h("p.pending", {}, "A verdict was on an earlier version"),
    h("p.faint", {}, `${row.model} · ${row.round} · task\u00a0${row.task}`));
}
