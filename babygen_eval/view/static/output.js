// One output: the puzzle, the output and the overlay, why it got its verdict, and the person's own.

import { get, mediaOf } from "./api.js";
import { counted, DECIDERS, empty, h, kbd, keyLink, toast, verdict } from "./dom.js";
import { describe, filtersIn, matching } from "./filters.js";
import { recall, remember, undoStack } from "./memory.js";
import { outputPanel, panel, picture, zoomable } from "./panels.js";
import { reviewForm, undoButton } from "./review.js";
import { link, rename } from "./route.js";

const LAYERS = ["ink", "expected", "read", "fault"]; // Bottom to top.
const hiddenLayers = new Set(recall("hidden layers", []));
const undoable = undoStack("undo");
let queue = { name: null, rows: [] };

export async function outputPage(query, { status, arriving }) {
  const filters = filtersIn(query);
  // The queue is fixed on entry: a row that gets a verdict keeps its place, and can be stepped back to.
  if (arriving || queue.name !== link("", filters) || !queue.rows.some(({ id }) => id === query.row)) {
    const all = await get("rows");
    const wanted = new Set(matching(all, filters));
    queue = { name: link("", filters), rows: all.filter((row) => wanted.has(row) || row.id === query.row) };
  }
  const id = query.row ?? queue.rows[0]?.id;
  if (!id) return empty("Nothing is waiting here", h("p", {}, `No output is left under: ${describe(filters)}.`), undoable.top && undoButton(undoable));
  const [row, { readOnly }] = await Promise.all([get(`rows/${encodeURIComponent(id)}`), status]);
  const address = (each) => each && link("output", { ...filters, row: each.id });
  if (!query.row) rename("output", query, address(row));
  const place = queue.rows.findIndex((each) => each.id === id);
  const next = queue.rows[place + 1];
  const media = mediaOf(row);
  const panels = zoomable(id,
    puzzlePanel(media),
    row.absent ? panel("Output", h("p.absent", {}, row.absent)) : outputPanel(media, row.video, row.times),
    overlayPanel(row, media));
  if (next && !next.missing && !next.video)
    for (const name of ["puzzle", "output", "aligned"]) new Image().src = mediaOf(next)(name);
  return h("div.output", {},
    h("div.toolbar", {},
      h("h1", {}, `Task ${row.task}`), h("span", {}, `${row.model} · ${row.round} · ${row.subtype}`), h("span.gap"),
      h("span.faint.place", {}, `${place + 1} of ${queue.rows.length}`, describe(filters) && `: ${describe(filters)}`),
      h("span.group", {}, keyLink("Previous", "k", address(queue.rows[place - 1])), keyLink("Next", "j", address(next))),
      keyLink("All models", "t", link("task", { task: row.task })),
      keyLink("Key", "e", link("key", { task: row.task, from: address(row) })),
      keyLink("List", "Escape", link("outputs", { ...filters, row: id }))),
    h("p.prompt", {}, row.prompt),
    panels.element,
    h("div.toolbar", {}, row.aligned && layerSwitches(panels.element), h("span.gap"), panels.controls),
    h("div.judgement", {}, opinions(row), ownVerdict(row, address(row), address(next), readOnly)),
    row.times?.strip?.length > 0 && !row.absent && h("div.strip", {}, picture(media("strip"), "Film strip")));
}

function puzzlePanel(media) {
  const current = () => (recall("shows answer") ? picture(media("answer"), "Right answer") : picture(media("puzzle"), "Puzzle"));
  const change = ({ target }) => {
    remember("shows answer", target.checked);
    element.querySelector(".stage").replaceChildren(current());
  };
  const box = h("input", { type: "checkbox", checked: recall("shows answer"), "data-key": "a", change });
  const element = panel("Puzzle", current(), h("label", {}, box, "Right answer", kbd("a")));
  return element;
}

function overlayPanel(row, media) {
  if (!row.aligned) {
    const why = row.hasEvidence ? "the output could not be laid on the puzzle" : "the row holds no evidence to draw";
    return panel("Overlay", h("p.absent", {}, why));
  }
  const layers = LAYERS.map((name) => h(`img.${name}`, { src: media(name), alt: "", draggable: "false", hidden: hiddenLayers.has(name) }));
  return panel("Overlay", [picture(media("aligned"), "Overlay"), layers], row.absent && h("span.faint", {}, "on the puzzle"));
}

/** The report's legend, with a switch on each entry. */
function layerSwitches(panels) {
  return [...document.querySelector("#legend").content.querySelectorAll("span")].map((entry, index) => {
    const name = LAYERS.find((layer) => entry.querySelector(`.${layer}`));
    const change = ({ target }) => {
      hiddenLayers[target.checked ? "delete" : "add"](name);
      remember("hidden layers", [...hiddenLayers]);
      panels.querySelector(`img.${name}`).hidden = !target.checked;
    };
    const box = h("input", { type: "checkbox", checked: !hiddenLayers.has(name), "data-key": index + 1, change });
    return h("label", {}, box, entry.cloneNode(true), kbd(String(index + 1)));
  });
}

function opinions(row) {
  const others = row.opinions.filter((each) => each.by !== row.by).reverse();
  const facts = [row.file, row.keySource && `${row.keySource} key`].filter(Boolean).join(" · ");
  return h("section.box", { "aria-label": "Verdict" },
    h("p.decision", {}, verdict(row.verdict), " ", h("code.faint", {}, row.reason), h("span.tag", {}, DECIDERS[row.by])),
    h("p.explanation", {}, row.explanation),
    others.map((each) => h("p", {}, `${each.source ?? DECIDERS[each.by]}: `, verdict(each.verdict), " ", each.explanation)),
    row.earlierReview && h(row.lapsed ? "p.caveats" : "p.faint", {}, earlierReview(row.earlierReview)),
    row.warnings.length > 0 && h("ul.caveats", {}, row.warnings.map((warning) => h("li", {}, warning))),
    h("p.faint", {}, facts));
}

function earlierReview({ verdict, note, time }) {
  const said = [verdict && `marked it ${verdict}`, note && `noted “${note}”`].filter(Boolean).join(" and ");
  const lapsed = verdict ? " That verdict no longer counts." : "";
  return `On an earlier version of this output, a person ${said} (${new Date(time).toLocaleDateString()}).${lapsed}`;
}

function ownVerdict(row, address, nextAddress, readOnly) {
  const name = `Task ${row.task}`;
  const twins = counted(row.twins.length, "identical output");
  function after(_reply, verdict) {
    const also = row.twins.length ? `, here and on ${twins}` : "";
    const end = verdict && !nextAddress ? " That was the last one." : "";
    toast(`${name}: ${verdict ? `marked ${verdict}` : "verdict withdrawn"}${also}. Press u to undo.${end}`);
    return (verdict && nextAddress) || address;
  }
  const { hash, note, decision } = row;
  const output = { path: `rows/${row.id}`, address, name, hash, note, decision, given: row.review?.verdict, unwritable: readOnly || !hash };
  return h("section.box", { "aria-label": "Your verdict" },
    reviewForm(output, {
      undoable, after, withdrawable: row.by === "human" && !readOnly, disabled: Boolean(readOnly || row.absent), mayBeCorrect: !row.unreadable,
    }),
    row.unreadable && h("p.faint", {}, "An output that cannot be read cannot be marked correct."),
    row.twins.length > 0 && h("p.twins", {}, `Your verdict also decides ${twins}: ${row.twins.join(", ")}.`));
}
