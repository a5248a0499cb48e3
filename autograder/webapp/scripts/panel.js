// Draws a mark and its rubric. Whatever people wrote goes in as text.

import { $, pointsIn } from "./session.js";

export const points = (number) => String(Math.round(100 * number) / 100);
const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);

export function drawMark(state, toggle) {
  const { mark, score, rubric } = state;
  const how = mark.typed !== null ? " (typed)" : mark.items.length ? "" : " (automatic)";
  const extra = state.extra ? `, and ${points(state.extra)} extra` : "";
  $("score").textContent =
    score === null ? "Not marked" : `${points(score)} / ${points(state.points)}${how}${extra}`;
  $("left").textContent = `${state.left} of ${state.total} left`;
  $("changed").textContent = state.last_change;
  $("remark").textContent = [
    state.problem,
    mark.waits && "This mark was given before the answer or its points changed.",
    state.others.length && `${state.others.join(" and ") || "Someone"} has this answer open too.`,
  ]
    .filter(Boolean)
    .join(" ");
  $("remark").hidden = !$("remark").textContent;
  $("controls").disabled = Boolean(state.problem);
  $("confirm").hidden = !mark.waits;
  $("group").hidden = !state.alike;
  $("group").replaceChildren(key("G"), ` ${state.alike} more like it`);
  $("items").replaceChildren(
    ...rubric.map((item, place) => {
      const button = copyOf("item");
      const [number, text, lost] = button.children;
      number.textContent = (place + 1) % 10;
      number.hidden = place > 9;
      text.textContent = item.text;
      lost.textContent = item.share ? `\u2212${points(item.share * state.points)}` : "";
      button.ariaPressed = mark.items.includes(item.id);
      button.onclick = () => toggle(place);
      return button;
    }),
  );
}

function key(letter) {
  return Object.assign(document.createElement("kbd"), { textContent: letter });
}

// `change` gets an item's id, and its new fields or null to delete it.
export function drawEditor(state, change) {
  $("edits").replaceChildren(
    ...state.rubric.map((item) => {
      const row = copyOf("edit");
      const [text, lost, remove] = row.children;
      text.value = item.text;
      text.required = true;
      lost.value = points(item.share * state.points);
      text.onchange = () => text.reportValidity() && change(item.id, { text: text.value });
      lost.onchange = () => {
        const share = shareOf(lost, state);
        if (share !== null) change(item.id, { share });
      };
      remove.onclick = () => change(item.id, null);
      return row;
    }),
  );
}

// Null if the field is wrong, which it then says.
export function shareOf(field, state) {
  const lost = pointsIn(field, state.points);
  return lost && lost / state.points;
}
