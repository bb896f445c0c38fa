// The controls with which a person gives a verdict, on the output page and in the audit.

import { post } from "./api.js";
import { button, exclusively, h, toast } from "./dom.js";
import { noteField, saveNote } from "./notes.js";
import { go, redraw } from "./route.js";

let refusal; // Why the last verdict was not saved, for the page that is drawn next.

/**
 * `output` has its `path` in the API, its `address` and `name` on the page, and its `hash`, `note`, `decision` and
 * `given` verdict as they were shown; `unwritable` if it can take no note. `after(reply, verdict)` says
 * where to go once a verdict is saved.
 */
export function reviewForm(output, { undoable, after, withdrawable = false, disabled = false, mayBeCorrect = true }) {
  const { path, hash, address, name } = output;
  const give = (verdict) => exclusively(async () => {
    const from = location.hash;
    await saveNote();
    if (undoable.top?.refused) undoable.pop();
    try {
      const reply = await post(path, { verdict, hash, seen: output.decision });
      undoable.push({ path, hash, address, name, decision: reply.made });
      if (location.hash === from) go(after(reply, verdict));
    } catch (error) {
      if (!error.refused) throw error;
      undoable.push({ refused: true }); // An undo that is meant for this must not take back an earlier verdict.
      refusal = { path, message: error.message };
      toast(error.message, true);
      redraw();
    }
  });
  const choice = (verdict, label, key, possible) =>
    button(label, key, give(verdict), { class: `choice ${verdict}`, disabled: disabled || !possible, "aria-pressed": String(output.given === verdict) });
  const why = refusal?.path === path && refusal.message;
  refusal = undefined;
  return h("div.review", {},
    why && h("p.caveats", { role: "alert" }, why),
    h("div.toolbar", {},
      choice("correct", "✓ Correct", "c", mayBeCorrect), choice("incorrect", "✗ Incorrect", "x", true), h("span.gap"),
      withdrawable && button("Withdraw", "w", give(null)),
      undoButton(undoable)),
    noteField(output));
}

export const undoButton = (undoable) => button("Undo", "u", exclusively(() => undo(undoable)), { disabled: !undoable.top });

/** A verdict that can no longer be taken back is passed over, so that the earlier ones still can. */
async function undo(undoable) {
  const { path, hash, address, name, decision, refused } = undoable.top;
  await saveNote();
  try {
    if (!refused) await post(`${path}/undo`, { hash, decision });
    toast(refused ? "Your last verdict was not saved, so there is nothing of it to undo." : `${name}: your verdict is undone.`);
    undoable.pop();
    go(address ?? location.hash);
  } catch (error) {
    if (!error.refused) throw error;
    undoable.pop();
    toast(`${name}: ${error.message}${undoable.top ? " Press u again for the verdict before it." : ""}`, true);
    redraw();
  }
}
