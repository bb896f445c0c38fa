// The note on an output. It is saved whenever the field or the page is left, and stays in this tab until it is.

import { post } from "./api.js";
import { h, isBusy, toast } from "./dom.js";
import { recall, remember } from "./memory.js";

const ahead = document.querySelector("#note-ahead");
let current; // The note of the output on the page; while a note is typed ahead, of the one before it.
let saving = Promise.resolve();

/** `path` is the output's in the API, and `note` what is stored. */
export function noteField({ path, name, hash, note, unwritable }) {
  const own = { path, name, hash, ...recall(`draft ${path}`, { text: note, was: note }) };
  const field = h("input.note", {
    type: "text", value: own.text, disabled: Boolean(unwritable), "data-key": "n", "aria-label": "Note", autocomplete: "off",
    placeholder: "Note (n)", maxlength: ahead.maxLength,
    input: () => write(own, field.value),
    blur: saveNote,
    focus: () => isBusy() && typeAhead(),
    keydown: leaveOnEnter,
  });
  field.note = Object.assign(own, { field });
  return field;
}

function write(note, text) {
  note.text = note.field.value = text;
  remember(`draft ${note.path}`, text === note.was ? undefined : { text, was: note.was });
}

/** Resolves when the note, and any before it, has been saved or has failed to be. */
export function saveNote() {
  const note = current;
  return (saving = saving.then(() => send(note)));
}

async function send(note) {
  if (!note || note.text === note.was) return;
  const { path, name, hash, text, was } = note;
  try {
    const stored = await post(`${path}/note`, { note: text, was, hash });
    const typedOn = note.text !== text;
    note.was = typedOn ? text : stored.note;
    write(note, typedOn ? note.text : stored.note);
    toast(`${name}: the note is saved${stored.note === text.trim() ? "" : ", beside one from another tab"}.`);
  } catch (error) {
    toast(`${name}: the note “${text}” is not saved yet; this tab keeps it. ${error.message}`, true);
  }
}

/** A note that is begun while the next page is on its way. Its letters must not act as shortcuts there. */
export function typeAhead() {
  ahead.hidden = false;
  ahead.focus();
}

/** After a page is drawn: its field takes over what was typed ahead. */
export function adoptNote() {
  const field = document.querySelector("input.note:enabled");
  const typing = document.activeElement === ahead;
  if (field || ahead.hidden) current = field?.note;
  if (ahead.hidden || (typing && !field)) return;
  handOver();
  if (typing) {
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  } else saveNote();
}

function handOver() {
  if (current && ahead.value) write(current, [current.text, ahead.value].filter(Boolean).join(" "));
  else if (ahead.value) toast(`There is no output here to take the note “${ahead.value}”.`, true);
  ahead.value = "";
  ahead.hidden = true;
}

function leaveOnEnter({ key, isComposing, target }) {
  if (key === "Enter" && !isComposing) target.blur();
}

ahead.addEventListener("keydown", leaveOnEnter);
ahead.addEventListener("blur", () => {
  if (isBusy() || ahead.hidden) return;
  handOver(); // No output followed, so the note is on the last one.
  saveNote();
});
document.addEventListener("visibilitychange", () => document.hidden && send(current));
