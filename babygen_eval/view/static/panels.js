// Pictures side by side that zoom and move together, and the video player.

import { whyAbsent } from "./api.js";
import { button, h } from "./dom.js";
import { recall, remember } from "./memory.js";

const ZOOM_STEP = 1.5;
const MOST_ZOOM = 12;
const INTO_FRAME = 0.002; // Seconds. A seek to a frame's very start can show the one before.
const AT_FRAME = 0.1; // Seconds that a video may have run by the time it says that it plays.
const GESTURE_PAUSE = 300; // Milliseconds without a turn of the wheel that end one gesture.
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A picture that says why, if it cannot be had. */
export function picture(src, alt) {
  const error = async ({ target }) => target.replaceWith(h("p.absent", {}, await whyAbsent(target.src)));
  return h("img", { src, alt, draggable: "false", error });
}

export const panel = (title, content, ...tools) =>
  h("figure.panel", {}, h("figcaption", {}, h("b", {}, title), h("span.gap"), tools), h("div.frame", {}, h("div.stage", {}, content)));

/** The panels of the output `name`, and the buttons that zoom them. Places are shares of a frame, from its centre. */
export function zoomable(name, ...panels) {
  const element = h("div.panels", {}, panels);
  let view = recall(`zoom ${name}`, { scale: 1, x: 0, y: 0 });
  let scrolledAt = -Infinity;
  move(view.scale, view.x, view.y);

  function move(scale, x, y) {
    const reach = (scale - 1) / 2;
    view = { scale, x: clamp(x, -reach, reach), y: clamp(y, -reach, reach) };
    element.style.setProperty("--view", `translate(${100 * view.x}%, ${100 * view.y}%) scale(${scale})`);
    element.classList.toggle("zoomed", scale > 1);
    remember(`zoom ${name}`, scale > 1 ? view : undefined);
  }

  function zoom(factor, x = 0, y = 0) {
    const scale = clamp(view.scale * factor, 1, MOST_ZOOM);
    move(scale, x + ((view.x - x) * scale) / view.scale, y + ((view.y - y) * scale) / view.scale);
  }

  function zoomAt(event, frame, factor) {
    const box = frame.getBoundingClientRect();
    event.preventDefault();
    zoom(factor, (event.clientX - box.left) / box.width - 0.5, (event.clientY - box.top) / box.height - 0.5);
  }

  /** At full view the wheel scrolls the page, and zooms in only from its top, or with Ctrl (as a pinch does). */
  function turnWheel(event, frame) {
    const scrolls = event.deltaY >= 0 || scrollY > 0 || event.timeStamp - scrolledAt < GESTURE_PAUSE;
    if (view.scale === 1 && scrolls && !event.ctrlKey) scrolledAt = event.timeStamp;
    else zoomAt(event, frame, ZOOM_STEP ** -clamp(event.deltaY / 100, -1, 1));
  }

  for (const frame of element.querySelectorAll(".frame:not(:has(video))")) {
    frame.addEventListener("wheel", (event) => turnWheel(event, frame));
    frame.addEventListener("dblclick", (event) => zoomAt(event, frame, view.scale > 1 ? 0 : 3));
    frame.addEventListener("pointerdown", ({ pointerId }) => frame.setPointerCapture(pointerId));
    frame.addEventListener("pointermove", ({ pointerId, movementX, movementY }) => {
      if (frame.hasPointerCapture(pointerId))
        move(view.scale, view.x + movementX / frame.clientWidth, view.y + movementY / frame.clientHeight);
    });
  }
  const controls = h("span.group", {},
    button("Zoom in", "+", () => zoom(ZOOM_STEP)), button("Out", "-", () => zoom(1 / ZOOM_STEP)), button("Fit", "0", () => zoom(0)));
  return { element, controls };
}

/** The output: a picture, or a player that stands at `times.time`, and without `times` plays. */
export function outputPanel(media, isVideo, times) {
  if (!isVideo) return panel("Output", picture(media("output"), "Output"));
  const video = h("video", { src: media("video"), controls: true, preload: "auto", autoplay: !times });
  video.muted = true;
  const seek = (time) => () => {
    video.pause();
    video.currentTime = time + INTO_FRAME;
  };
  const tools = h("span.group", {},
    button("Play", "p", () => (video.paused ? video.play() : video.pause())),
    times && button(`Judged ${times.time.toFixed(1)} s`, "f", seek(times.time)),
    times?.first_right != null && h("button", { click: seek(times.first_right) }, `First right ${times.first_right.toFixed(1)} s`));
  if (times) {
    video.addEventListener("loadedmetadata", () => video.paused && seek(times.time)());
    // The judged frame is mostly the last, so playing on from there would show nothing.
    video.addEventListener("play", () => {
      if (Math.abs(video.currentTime - times.time) < AT_FRAME) video.currentTime = 0;
    });
  }
  video.addEventListener("error", () => {
    video.replaceWith(picture(media("output"), "The judged frame"));
    tools.replaceWith(h("span.faint", {}, "The judged frame; the browser cannot play this file"));
  });
  return panel("Output", video, tools);
}
