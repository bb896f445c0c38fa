// What this tab remembers through a reload.

export const recall = (name, otherwise) => JSON.parse(sessionStorage.getItem(name)) ?? otherwise;

/** Without a value, it is forgotten. */
export const remember = (name, value) =>
  value === undefined ? sessionStorage.removeItem(name) : sessionStorage.setItem(name, JSON.stringify(value));

/** A stack of changes to take back. */
export const undoStack = (name) => ({
  get top() {
    return recall(name, []).at(-1);
  },
  push: (change) => remember(name, [...recall(name, []), change]),
  pop: () => remember(name, recall(name, []).slice(0, -1)),
});
