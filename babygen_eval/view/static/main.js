// Draws the page that the address names.

import { get } from "./api.js";
import { auditPage, findingsPage } from "./audit.js";
import { empty, h, toast } from "./dom.js";
import { keyPage } from "./key.js";
import { adoptNote, saveNote } from "./notes.js";
import { outputPage } from "./output.js";
import { outputsPage, taskPage } from "./outputs.js";
import { overviewPage } from "./overview.js";
import { losePlace, savePlace, takePlace } from "./place.js";
import { here } from "./route.js";
import { listenForShortcuts } from "./shortcuts.js";

const PAGES = new Map([
  ["", overviewPage],
  ["outputs", outputsPage],
  ["output", outputPage],
  ["task", taskPage],
  ["key", keyPage],
  ["audit", auditPage],
  ["findings", findingsPage],
]);
const main = document.querySelector("main");
let drawings = 0;
let shownPage;

async function draw() {
  const drawing = ++drawings;
  const { page, query } = here();
  main.ariaBusy = "true";
  savePlace();
  await saveNote();
  let content, failure;
  try {
    const status = get("status");
    const build = PAGES.get(page) ?? (() => empty("There is no such page"));
    const [{ notes }, built] = await Promise.all([status, build(query, { status, arriving: page !== shownPage })]);
    showNotes(notes);
    content = built;
  } catch (error) {
    failure = empty("This page cannot be shown", h("p", {}, error.message));
  }
  if (drawing !== drawings) return;
  const focused = document.activeElement.name;
  main.replaceChildren(failure ?? content);
  main.ariaBusy = "false";
  if (failure) losePlace();
  else takePlace(page, page === shownPage);
  shownPage = page;
  [...main.querySelectorAll("[name]")].find((each) => each.name === focused)?.focus({ preventScroll: true });
  adoptNote();
  markSection(page, query);
}

function showNotes(notes) {
  const list = document.querySelector("#notes");
  list.replaceChildren(...notes.map((note) => h("li", {}, note)));
  list.hidden = !notes.length;
}

function markSection(page, query) {
  const inQueue = page === "output" && query.verdict === "ambiguous";
  const key = inQueue ? "q" : ({ "": "o", audit: "d", findings: "d" }[page] ?? "l");
  for (const each of document.querySelectorAll("nav a")) each.ariaCurrent = each.dataset.key === key ? "page" : null;
}

addEventListener("hashchange", draw);
addEventListener("redraw", draw);
addEventListener("unhandledrejection", ({ reason }) => toast(reason.message, true));
listenForShortcuts();
draw();
