// A student's page: overriding the grader.

import { act, goTo, pointsIn, saveMarks } from "./session.js";

for (const form of document.querySelectorAll("form.override")) {
  form.onsubmit = (event) => {
    event.preventDefault();
    const state = JSON.parse(form.dataset.state);
    const isRemoval = event.submitter?.name === "remove";
    const mark = isRemoval ? {} : { typed: pointsIn(form.points, state.points), comment: form.reason.value };
    if (mark.typed === null) return;
    act(async () => {
      await saveMarks(state, [state], mark);
      goTo();
    });
  };
}
