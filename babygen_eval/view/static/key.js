// A task's key on its puzzle. A click changes which options are right, or the text of a blank, and saves the key.

import { get, post } from "./api.js";
import { button, counted, exclusively, h, keyLink, svg, toast } from "./dom.js";
import { undoStack } from "./memory.js";
import { picture } from "./panels.js";
import { link, redraw } from "./route.js";

const SOURCES = { custom: "Your own key", dataset: "The dataset's key", bundled: "The bundled key", derived: "Derived from the answer image" };
const LEAST_DRAG = 8; // Pixels each way; less is an unsteady click.
const severalRight = new Set(); // Tasks whose one right option is to get company.
let saving = Promise.resolve();

export async function keyPage({ task, from }) {
  await saving;
  const path = `tasks/${encodeURIComponent(task)}`;
  const key = await get(`${path}/key`);
  const undoable = undoStack(`undo key ${task}`);

  /** Changes are sent in turn, so a second blank can be typed while the first is on its way. */
  function save(change) {
    return (saving = saving.then(async () => {
      try {
        const { revision } = await post(`${path}/key`, { ...change, revision: key.revision });
        if (change.restore) undoable.pop();
        else undoable.push({ from: key.revision, to: revision });
        key.revision = revision;
        toast(change.restore ? "The change is undone." : "The key is saved. Press u to undo.");
      } catch (error) {
        if (change.restore && error.refused) undoable.pop();
        toast(error.message, true);
      }
    }));
  }

  const commit = (change) => exclusively(() => save(change).then(redraw));
  const editor = { select: optionEditor, text: blankEditor }[key.kind]?.(key, task, commit, save);
  const media = (name) => `/api/${path}/${name}?v=${key.revision}`;
  const sheet = h("div.sheet", {}, picture(media(editor ? "puzzle" : "drawn"), "The key on its puzzle"), editor?.layer);
  sheet.style.setProperty("--shape", key.size[0] / key.size[1]);
  const disabled = Boolean(key.locked);
  return h("div", {},
    h("div.toolbar", {},
      h("h1", {}, `Key of task ${task}`), h("span.faint", {}, key.subtype), h("span.gap"),
      keyLink("All models", "t", link("task", { task })),
      keyLink("Back", "Escape", from?.startsWith("#/") ? from : link("task", { task }))),
    h("p.prompt", {}, key.prompt),
    h("div.key", {},
      h("fieldset", { disabled }, sheet),
      h("aside", {},
        h("section.box", {},
          h("p.decision", {}, SOURCES[key.source]),
          [key.locked, ...key.notes].map((note) => note && h("p", {}, note)),
          key.conflict && h("p.caveats", {}, `It is in conflict with the answer image. There: ${key.conflict}`),
          key.due > 0 && h("p.caveats", {}, `${counted(key.due, "output")} of this task: due for scoring again.`),
          h("fieldset", { disabled },
            editor?.controls ?? h("p", {}, `Green is right. A ${key.kind} key is changed by editing its file.`),
            h("div.toolbar", {},
              key.source !== "custom" && h("button", { click: commit({}) }, key.conflict ? "This key is right" : "Save as it is"),
              key.hasRival && h("button", { click: commit({ from_answer_image: true }) }, "The answer image is right"),
              h("span.gap"),
              button("Undo", "u", exclusively(undo), { disabled: !undoable.top }))),
          h("p.faint", {}, `${key.source === "custom" ? "Saved in" : "A change is saved in"} ${key.file}`)),
        h("figure", {}, h("figcaption", {}, "The dataset's answer image"), picture(media("answer"), "Answer image")))));

  async function undo() {
    await saving;
    if (undoable.top.to === key.revision) await save({ restore: undoable.top.from });
    else {
      undoable.pop();
      toast("This key has since been changed elsewhere, so nothing was undone.", true);
    }
    redraw();
  }
}

/** With one right option a click moves the answer; with several it adds or removes one. */
function optionEditor({ options, size, locked }, task, commit) {
  const right = [...options.keys()].filter((place) => options[place].role === "right");
  if (right.length > 1) severalRight.add(task);
  const several = h("input", {
    type: "checkbox", checked: severalRight.has(task), change: () => severalRight[several.checked ? "add" : "delete"](task),
  });
  const toggled = (place) => (right.includes(place) ? right.filter((each) => each !== place) : [...right, place]);
  const shapes = options.map(({ name, role, shapes }, place) => {
    const click = () => commit({ right: several.checked ? toggled(place) : [place] })();
    const keydown = (event) => [" ", "Enter"].includes(event.key) && (event.preventDefault(), click());
    const control = !locked && { role: "checkbox", tabindex: 0, "aria-checked": String(role === "right"), "aria-label": name, click, keydown };
    return svg(`g.${role}`, control || {}, svg("title", {}, name), shapes.map((points) => svg("polygon", { points: points.join(" ") })));
  });
  // A small option that lies on a large one must be on top, to be within reach.
  const order = [...options.keys()].sort((a, b) => extent(options[b].shapes[0]) - extent(options[a].shapes[0]));
  const layer = svg("svg", { viewBox: `0 0 ${size.join(" ")}`, preserveAspectRatio: "none" }, order.map((place) => shapes[place]));
  if (!locked) onDraggedBox(layer, (box) => commit({ box, alone: !several.checked })());
  const help = "Green is right. Click an option to change that, or drag a box round a right one that has none.";
  return { layer, controls: [h("p", {}, help), h("label", {}, several, "Several options are right")] };
}

/** Calls `done` with [left, top, right, bottom], in the layer's units. */
function onDraggedBox(layer, done) {
  const band = svg("polygon");
  let start, box;
  const placeOf = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(layer.getScreenCTM().inverse());
  function end(event) {
    if (box && event.type === "pointerup") done(box);
    start = box = undefined;
    band.remove();
  }
  layer.addEventListener("pointerdown", (event) => (start = event.button === 0 && event));
  layer.addEventListener("pointermove", (event) => {
    if (!start || !event.buttons) return;
    if (!box && Math.min(Math.abs(event.x - start.x), Math.abs(event.y - start.y)) < LEAST_DRAG) return;
    const [a, b] = [start, event].map(placeOf);
    box = [Math.min(a.x, b.x), Math.min(a.y, b.y), Math.max(a.x, b.x), Math.max(a.y, b.y)];
    band.setAttribute("points", `${a.x},${a.y} ${b.x},${a.y} ${b.x},${b.y} ${a.x},${b.y}`);
    layer.append(band);
    layer.setPointerCapture(event.pointerId); // So the release is no click on an option.
  });
  layer.addEventListener("pointerup", end);
  layer.addEventListener("pointercancel", end);
}

function extent(points) {
  const span = (axis) => Math.max(...points.map((point) => point[axis])) - Math.min(...points.map((point) => point[axis]));
  return span(0) * span(1);
}

function blankEditor({ blanks, size: [width, height] }, _task, _commit, save) {
  const fields = blanks.map(({ name, answer, box: [left, top, right, bottom] }) => {
    const field = h("input.blank", {
      type: "text", name: `blank ${name}`, value: answer, maxlength: 40, autocomplete: "off", "aria-label": `Blank ${name}`,
      focus: () => field.select(),
      keydown({ key, isComposing }) {
        if (key === "Escape") field.value = answer;
        if (key === "Enter" && !isComposing) field.blur();
      },
      change: () => (changed = save({ blank: name, text: field.value })),
    });
    const shares = { left: (left + right) / 2 / width, top: (top + bottom) / 2 / height, width: (right - left) / width, height: (bottom - top) / height };
    for (const [side, share] of Object.entries(shares)) field.style[side] = `${100 * share}%`;
    return field;
  });
  let changed;
  // Drawing the page again would take the field from under someone who has gone on to the next blank.
  async function focusout() {
    if (!changed) return;
    await changed;
    if (layer.isConnected && !layer.contains(document.activeElement)) redraw();
  }
  const layer = h("div", { focusout }, fields);
  const also = blanks.filter((blank) => blank.also.length).map((blank) => h("p.faint", {}, `Blank ${blank.name} may also be ${blank.also.join(" or ")}.`));
  return { layer, controls: [h("p", {}, "Click a blank, type its answer and press Enter."), also] };
}
