// Which rows an address asks for, and the bar that changes it.

import { DECIDERS, h } from "./dom.js";
import { go, link } from "./route.js";

const FIELDS = {
  model: "Model",
  round: "Round",
  type: "Type",
  subtype: "Subtype",
  task: "Task",
  verdict: "Verdict",
  reason: "Reason",
  by: "Decided by",
  only: "Only",
};
const FLAGS = {
  disagree: "Judges disagree",
  video: "Videos",
  missing: "Missing outputs",
  noted: "With a note",
  lapsed: "Verdict on an earlier version",
  conflict: "Key in conflict",
  due: "Due for scoring again",
};
const naturally = new Intl.Collator("en", { numeric: true }).compare;

const valuesOf = (row, field) => (field === "only" ? Object.keys(FLAGS).filter((flag) => row[flag]) : [row[field]]);
const nameOf = (field, value) => ({ only: FLAGS, by: DECIDERS })[field]?.[value] ?? value;

export const filtersIn = (query) =>
  Object.fromEntries(Object.keys(FIELDS).filter((field) => query[field]).map((field) => [field, query[field]]));

export const describe = (filters) =>
  Object.entries(filters).map(([field, value]) => (field === "task" ? `task ${value}` : nameOf(field, value))).join(" · ");

export function matching(rows, filters) {
  const wanted = Object.entries(filters).filter(([, value]) => value);
  return rows.filter((row) => wanted.every(([field, value]) => valuesOf(row, field).includes(value)));
}

export function filterBar(rows, filters) {
  const clear = Object.keys(filters).length > 0 && h("a.button", { href: link("outputs") }, "Clear");
  return h("div.filters", {}, Object.keys(FIELDS).map((field) => choice(rows, filters, field)), clear);
}

/** Each option says how many rows it would leave, given the other filters. */
function choice(rows, filters, field) {
  const counts = new Map(filters[field] ? [[filters[field], 0]] : []);
  for (const row of matching(rows, { ...filters, [field]: "" }))
    for (const value of valuesOf(row, field)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const options = [...counts.keys()].sort(naturally).map((value) =>
    h("option", { value, selected: value === filters[field] }, `${nameOf(field, value)} (${counts.get(value)})`));
  const change = ({ target }) => go(link("outputs", { ...filters, [field]: target.value }));
  const select = h(filters[field] ? "select.set" : "select", { name: field, change }, h("option", { value: "" }, "All"), options);
  return h(filters[field] ? "label.chosen" : "label", {}, FIELDS[field], select);
}
