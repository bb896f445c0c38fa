// The leaderboard and the heat map. Every cell leads to the outputs that it counts.

import { get } from "./api.js";
import { h, percent, table } from "./dom.js";
import { link } from "./route.js";

const COLUMN_FILTERS = {
  Correct: { verdict: "correct" },
  Ambiguous: { verdict: "ambiguous" },
  Error: { verdict: "error" },
  Missing: { only: "missing" },
};
const SHADES = 6;

export async function overviewPage() {
  const overview = await get("overview");
  const { leaderboard, rounds, models, lapsed } = overview;
  const caveats = overview.caveats.filter((note) => !lapsed.includes(note));
  // Chance is the leaderboard's last row. It has no outputs to lead to.
  const ranked = [...models, { accuracy: overview.chance }]
    .map((model, index) => ({ ...model, cells: leaderboard.rows[index] }))
    .sort((a, b) => b.accuracy - a.accuracy)
    .map(({ name, cells }) => (name ? linked(leaderboard, cells, { model: name }) : cells.map((cell) => h("i.faint", {}, cell))));
  const byRound = overview.roundNames.map(([model, round], index) => linked(rounds, rounds.rows[index], { model, round }));
  return h("div.overview", {},
    h("h1", {}, leaderboard.title),
    h("p.faint", {}, `${overview.note} ± is the sample deviation over rounds. ${overview.chanceNote}`),
    table(leaderboard.header, ranked),
    lapsed.map((note) => h("p.caveats", {}, h("a", { href: link("outputs", { only: "lapsed" }) }, note))),
    h("details", {}, h("summary", {}, rounds.title), table(rounds.header, byRound, rounds.labels)),
    caveats.length > 0 && h("details", { open: caveats.length <= 3 },
      h("summary", {}, `Notes on these figures (${caveats.length})`),
      h("ul.caveats", {}, caveats.map((note) => h("li", {}, note)))),
    h("h2", {}, "By type and subtype"),
    h("p.faint", {}, "Darker is more accurate. After ≤ comes the upper bound, where some rows are undecided."),
    heatMap(overview),
    h("p.faint", {}, overview.provenance));
}

const linked = ({ header }, cells, filters) =>
  cells.map((cell, index) => h("a", { href: link("outputs", { ...filters, ...COLUMN_FILTERS[header[index]] }) }, cell));

function heatMap({ models, heat }) {
  const head = models.map(({ name, label }) => h("th", {}, h("a", { href: link("outputs", { model: name }) }, label)));
  const rows = heat.map(({ type, subtype, cells, chance }) =>
    h(subtype ? "tr" : "tr.whole", {},
      h("th.name", { scope: "row" }, h("a", { href: link("outputs", { type, subtype }) }, subtype ?? type)),
      h("td.faint", {}, cells.find(Boolean)?.total),
      cells.map((cell, index) => (cell ? heatCell(cell, { model: models[index].name, type, subtype }) : h("td"))),
      h("td.faint", {}, chance !== null && percent(chance))));
  const header = h("tr", {}, h("th.name", {}, "Type and subtype"), h("th", {}, "Tasks"), head, h("th", {}, "Chance"));
  return h("div.scroll", {}, h("table.heat", {}, h("thead", {}, header), h("tbody", {}, rows)));
}

function heatCell(cell, filters) {
  const title = `${cell.ambiguous} ambiguous, ${cell.error} error, ${cell.missing_gen} missing`;
  const bound = percent(cell.upper_bound) !== percent(cell.mean) && h("small", {}, ` ≤ ${percent(cell.upper_bound)}`);
  const anchor = h("a", { href: link("outputs", filters), title }, percent(cell.mean), bound);
  return h(`td.shade.shade-${Math.ceil(cell.mean * SHADES)}`, {}, anchor);
}
