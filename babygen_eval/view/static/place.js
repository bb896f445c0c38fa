// A person's place on each page: how far it is scrolled, what is unfolded, and which card was opened.

import { recall, remember } from "./memory.js";

const main = document.querySelector("main");
const all = (selector) => [...main.querySelectorAll(selector)];
let shown;

history.scrollRestoration = "manual"; // The browser would do it before the page is drawn.
addEventListener("pagehide", savePlace);

export function savePlace() {
  if (!shown) return;
  remember(`place ${shown}`, {
    top: scrollY,
    lefts: all(".scroll").map((each) => each.scrollLeft),
    open: all("details").map((each) => each.open),
    card: document.activeElement.closest("a.card")?.hash,
  });
}

/** After a page is drawn. Back, Forward and a reload return to the place; a link leads to the top. */
export function takePlace(page, stepping) {
  const returning = history.state?.visited || page === "";
  history.replaceState({ visited: true }, "");
  shown = location.hash || "#/";
  const place = returning && recall(`place ${shown}`);
  if (place) {
    all("details").forEach((each, index) => (each.open = place.open[index] ?? each.open));
    all(".scroll").forEach((each, index) => (each.scrollLeft = place.lefts[index] ?? 0));
    all("a.card").find((each) => each.hash === place.card)?.focus({ preventScroll: true });
    scrollTo(0, place.top);
    return;
  }
  // From one output to the next the buttons stay under the pointer, as long as the pictures are in sight.
  if (!(stepping && main.querySelector(".panels")?.getBoundingClientRect().top >= 0)) scrollTo(0, 0);
  main.querySelector("[data-focus]")?.focus();
}

/** For a page that could not be drawn, which must not overwrite the place of its address. */
export const losePlace = () => (shown = undefined);
