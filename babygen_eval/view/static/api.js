// Requests to the server. A failure becomes an Error whose message is for the user; `refused` if the server answered.

async function call(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The viewer is not answering. Start babygen view again.");
  });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error), { refused: true });
  return body;
}

export const get = (path) => call(`/api/${path}`);

/** It goes on if the tab is closed meanwhile. */
export const post = (path, body) =>
  call(`/api/${path}`, { method: "POST", keepalive: true, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export const mediaOf = (row) => (name) => `/api/rows/${row.id}/${name}?v=${row.version}${name === "answer" ? row.keyVersion : ""}`;

/** Why a picture did not load, which an <img> cannot tell. */
export const whyAbsent = (url) =>
  call(url).catch((error) => (error instanceof SyntaxError ? "the picture did not load; reload the page" : error.message));
