// The address holds the page and its filters, so that every view can be bookmarked or sent.

export function link(page, query = {}) {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${page}${text && "?"}${text}`;
}

export function here() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}

export const redraw = () => dispatchEvent(new Event("redraw"));

export function go(address) {
  if (address !== location.hash) history.pushState(null, "", address);
  redraw();
}

/** Make the address more exact, unless the user has moved on from `query` meanwhile. */
export function rename(page, query, address) {
  if (link(page, query) === link(here().page, here().query)) history.replaceState(history.state, "", address);
}
