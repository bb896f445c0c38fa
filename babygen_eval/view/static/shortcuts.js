// Turns key presses into clicks on the page's [data-key] elements.

import { isBusy } from "./dom.js";
import { typeAhead } from "./notes.js";
import { go } from "./route.js";

const SAME_KEY = { ArrowRight: "j", ArrowLeft: "k", "=": "+" };
const REPEATING_KEYS = ["j", "k", "+", "-"];
const help = document.querySelector("#keys");

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || help.open) return;
  if (event.target.matches("input:not([type=checkbox]), form select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.target.matches("video") && event.key.startsWith("Arrow")) return;
  const key = SAME_KEY[event.key] ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  // A filter keeps the focus, for the up and down arrows. A letter would choose the option that begins with it.
  if (event.target.matches("select") && /^\S$/.test(key)) event.preventDefault();
  if (key === "?") return help.showModal();
  if (key === "n" && isBusy()) {
    event.preventDefault();
    return typeAhead();
  }
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (!target) return;
  event.preventDefault();
  // A held or early key must not give a verdict on an output that is not on the screen yet.
  if (event.repeat && !REPEATING_KEYS.includes(key)) return;
  if (isBusy() && target.closest("main")) return;
  if (target.matches("input.note")) {
    target.focus();
    target.setSelectionRange(target.value.length, target.value.length);
  } else if (target.matches("a[href]")) go(target.hash);
  else target.click();
}

export function listenForShortcuts() {
  addEventListener("keydown", press);
  document.querySelector("#show-keys").addEventListener("click", () => help.showModal());
}
