// The blind audit. Its questions come without verdicts or row ids, so the page has nothing to give away.

import { get, post } from "./api.js";
import { counted, empty, h, keyLink, percent, table, toast } from "./dom.js";
import { undoStack } from "./memory.js";
import { cards } from "./outputs.js";
import { outputPanel, panel, picture, zoomable } from "./panels.js";
import { reviewForm, undoButton } from "./review.js";
import { go, link, rename } from "./route.js";

const USUAL_SIZE = 100;
const undoable = undoStack("undo in audit");
const isOpen = ({ answer, absent }) => !answer && !absent;

export async function auditPage(query, { status }) {
  const [audit, { readOnly }] = await Promise.all([get("audit"), status]);
  if (readOnly) return empty("An audit cannot be recorded here", h("p", {}, readOnly));
  if (!audit.items || query.settings) return settings(audit);
  const item = audit.items.find(({ token }) => token === query.item) ?? audit.items.find(isOpen);
  if (!item) {
    rename("audit", query, link("findings"));
    return findingsPage();
  }
  rename("audit", query, link("audit", { item: item.token }));
  return question(audit.items, item);
}

function settings({ models, items, model, size }) {
  const count = h("input", { type: "number", min: 2, required: true, value: size ?? USUAL_SIZE });
  const scope = h("select", {},
    h("option", { value: "" }, "All models"), models.map((name) => h("option", { value: name, selected: name === model }, name)));
  const submit = async (event) => {
    event.preventDefault();
    await post("audit", { size: count.valueAsNumber, model: scope.value || null });
    go(link("audit"));
  };
  return h("section.box.narrow", {},
    h("h1", {}, "Audit the judge"),
    h("p", {}, "You judge a random sample without seeing the judge's verdicts, and learn how often it is wrong on your outputs. " +
      "Half of the sample is drawn from the outputs that it accepted and half from those that it rejected; the estimate undoes that weighting."),
    h("p.faint", {}, "Your answers are saved as your verdicts, and overrule the judge's. You can stop, resume or enlarge the sample later."),
    h("form.filters", { submit },
      h("label", {}, "Model", scope), h("label", {}, "Outputs", count),
      h("button.primary", {}, items ? "Change the sample" : "Draw the sample")));
}

function question(items, item) {
  const place = items.indexOf(item);
  const address = (each) => each && link("audit", { item: each.token });
  const name = `Audit ${place + 1}`;
  const media = (name) => `/api/audit/items/${item.token}/${name}`;
  const answered = items.filter(({ answer }) => answer).length;

  function after(now, verdict) {
    toast(`${name}: marked ${verdict}. Press u to undo.`);
    return address([...now.items.slice(place), ...now.items].find(isOpen)) ?? link("findings");
  }

  const output = { path: `audit/items/${item.token}`, address: address(item), name, note: item.note, decision: item.decision, given: item.answer };
  const panels = zoomable(item.token,
    panel("Puzzle", picture(media("puzzle"), "Puzzle")),
    item.absent ? panel("Output", h("p.absent", {}, item.absent)) : outputPanel(media, item.video),
    panel("Right answer", picture(media("answer"), "Right answer")));
  return h("div.output", {},
    h("div.toolbar", {},
      h("h1", {}, `Audit: ${place + 1} of ${items.length}`),
      h("progress", { max: items.length, value: answered, "aria-label": "Answered" }), h("span.faint.place", {}, `${answered} answered`),
      h("span.gap"),
      h("span.group", {}, keyLink("Previous", "k", address(items[place - 1])), keyLink("Skip", "j", address(items[place + 1]))),
      keyLink("Findings so far", "r", link("findings"))),
    h("p.prompt", {}, item.prompt),
    panels.element,
    h("div.toolbar", {}, h("span.gap"), panels.controls),
    h("div.judgement", {},
      h("section.box", {},
        h("p.decision", {}, "Does the output give the right answer?"),
        h("p.faint", {}, "Pen, tint and small repainting do not matter. An extra mark, an unfinished line or a changed puzzle does. " +
          "A video's answer is its last steady picture of the puzzle.")),
      h("section.box", {},
        reviewForm(output, { undoable, after, disabled: Boolean(item.absent) }),
        item.twins > 0 && h("p.twins", {}, `Your answer also decides ${counted(item.twins, "identical output")}.`))));
}

export async function findingsPage() {
  const { accepted, rejected, error, accuracy, sampled, gone, corrected, rows, model, disagreements } = await get("audit/findings");
  const answered = accepted.answered + rejected.answered;
  const waiting = sampled - answered - gone;
  const judged = accepted.population + rejected.population;
  const interval = (estimate) => `${percent(estimate[1])} to ${percent(estimate[2])}`;
  const figure = (label, estimate, remark) =>
    h("section.box", {},
      h("p.faint", {}, label), h("p.figure", {}, estimate ? percent(estimate[0]) : "–"),
      h("p", {}, estimate ? `95% interval ${interval(estimate)}` : "Too few answers so far"), h("p.faint", {}, remark));
  const stratum = (label, each) => [
    label, each.population, each.answered, each.wrong,
    ...(each.error && each.population ? [percent(each.error[0]), interval(each.error)] : ["–", "–"]),
  ];
  return h("div.overview", {},
    h("div.toolbar", {},
      h("h1", {}, "Audit findings"), h("span.faint", {}, `${model ?? "All models"} · ${answered} of ${sampled} answered`), h("span.gap"),
      undoable.top && undoButton(undoable),
      waiting > 0 && keyLink("Continue", "j", link("audit")),
      keyLink("Change the sample", "s", link("audit", { settings: 1 }))),
    h("div.judgement", {},
      figure("The judge's error against you", error, `Estimated over the ${counted(judged, "output")} that it called correct or incorrect.`),
      figure("Accuracy if you had judged them all", accuracy,
        `The judge's own figure is ${percent(accepted.population / rows)}. Missing, ambiguous and error rows (${rows - judged}) count as not correct in both.`)),
    table(["The judge's verdict", "Outputs", "You answered", "You disagreed", "Error", "95% interval"],
      [stratum("Correct (errors are false accepts)", accepted), stratum("Incorrect (errors are false rejects)", rejected)]),
    gone > 0 && h("p.caveats", {}, `Left out: ${counted(gone, "output")} of the sample, gone or changed since the scoring.`),
    corrected > 0 && h("p.caveats", {}, `Counted as corrected: ${counted(corrected, "answer")} that you changed with the judge's verdict in sight.`),
    waiting > 0 && h("p.faint", {}, "Unanswered outputs are left out. If you skipped the hard ones, the error is understated."),
    disagreements.length > 0 && [
      h("h2", {}, "Where you disagreed"),
      cards(disagreements.map((row) => ({ ...row, explanation: `The judge said ${row.judge}. ${row.explanation}` })), { only: "disagree" }),
    ]);
}
