// Building blocks of every page. Strings only ever become text nodes, so users' text stays text.

export const h = (...parts) => build("http://www.w3.org/1999/xhtml", ...parts);
export const svg = (...parts) => build("http://www.w3.org/2000/svg", ...parts);

function build(namespace, selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const kbd = (key) => h("kbd", { "aria-hidden": "true" }, key);
export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const verdict = (name) => h(`span.verdict.${name}`, {}, name);
export const DECIDERS = { cv: "CV judge", vlm: "VLM", human: "Person" };

/** A button that `key` presses too. */
export const button = (label, key, click, attributes = {}) =>
  h("button", { "data-key": key, "aria-keyshortcuts": key, click, ...attributes }, label, kbd(key));

/** A link that `key` follows too; without an address it is greyed out. */
export const keyLink = (label, key, href) =>
  h("a.button", { href, "data-key": key, "aria-disabled": !href && "true" }, label, kbd(key.replace("Escape", "Esc")));

export const empty = (title, ...rest) => h("section.empty", {}, h("h1", {}, title), rest);

export function table(header, rows, labels = 1) {
  const cells = (tag, row) => h("tr", {}, row.map((cell, index) => h(index < labels ? `${tag}.name` : tag, {}, cell)));
  const body = h("tbody", {}, rows.map((row) => cells("td", row)));
  return h("div.scroll", {}, h("table", {}, h("thead", {}, cells("th", header)), body));
}

const main = document.querySelector("main");

/** Whether a change or a page is on its way. */
export const isBusy = () => main.ariaBusy === "true";

/** One change at a time, so that a second press cannot land on the next output. `change` ends by drawing a page. */
export function exclusively(change) {
  return async () => {
    if (isBusy()) return;
    main.ariaBusy = "true";
    try {
      await change();
    } catch (error) {
      main.ariaBusy = "false";
      throw error;
    }
  };
}

let toastTimer;
export function toast(message, failed = false) {
  const element = document.querySelector("#toast");
  element.textContent = message;
  element.className = failed ? "failed" : "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), failed ? 10000 : 3000);
}
