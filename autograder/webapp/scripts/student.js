// A student's page: overriding the grader.

import { act, goTo, saveMarks } from "./session.js";

for (const form of document.querySelectorAll("form.override")) {
  form.onsubmit = (event) => {
    event.preventDefault();
    const state = JSON.parse(form.dataset.state);
    const override = { typed: form.points.valueAsNumber, comment: form.reason.value };
    act(async () => {
      await saveMarks(state, [state], event.submitter?.name === "remove" ? {} : override);
      goTo();
    });
  };
}
