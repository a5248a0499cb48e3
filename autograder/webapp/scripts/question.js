// One question across the class: moving between answers, and marking them.

import { drawEditor, drawMark, shareOf } from "./panel.js";
import * as session from "./session.js";

const { $, act, page, pointsIn, tell } = session;
const item = document.querySelector("main").dataset.item;
const tab = (sessionStorage.tab ??= crypto.randomUUID());
const ALONE = ["correct", "nothing"]; // items that contradict any other
const NEWS_MS = 2000;

let state = null; // of the answer in view
let isMoving = true; // to an answer that the marker cannot have seen yet
let wasKeyIgnored = false;
let editedRubric = ""; // the stamp of the rubric that the editor shows

const address = (path, query) =>
  `${path}?${new URLSearchParams({ item, key: state?.key ?? "", tab, who: session.who(), ...query })}`;

// ---- Showing

function show(next, { keepsTyping = false } = {}) {
  state = next;
  if (next.html) {
    const parts = Object.assign(document.createElement("template"), { innerHTML: next.html });
    const [answer, context] = parts.content.children;
    $("answer").replaceChildren(answer);
    $("context").replaceChildren(context);
    $("alike").hidden = true;
    history.replaceState(null, "", `?${new URLSearchParams({ item, key: next.key })}`);
  }
  drawMark(state, toggle);
  if (!keepsTyping) $("comment").value = state.mark.comment;
  if (!keepsTyping || document.activeElement !== $("points")) $("points").value = state.score ?? "";
  if (editedRubric !== state.rubric_stamp) drawEditor(state, changeItem);
  editedRubric = state.rubric_stamp;
}

async function moveTo(query) {
  isMoving = $("controls").inert = true;
  try {
    show(await session.insist(address("/answer", query)));
  } finally {
    isMoving = $("controls").inert = false;
  }
}

function isReady() {
  wasKeyIgnored ||= isMoving;
  return !isMoving;
}

// Shows this answer as it is now. A comment that is being typed stays, below any new one.
async function reload() {
  const next = await session.insist(address("/answer"));
  const [seen, theirs, isEditing] = [state.mark.comment, next.mark.comment, page.isEditing()];
  show(next, { keepsTyping: isEditing });
  if (isEditing && theirs !== seen && !$("comment").value.includes(theirs)) {
    $("comment").value = `${theirs}\n${$("comment").value}`;
  }
  isMoving = false;
}

// After the marker's own change. If another's came on top of it, the next one is refused.
async function update(ownStamp = state.stamp, ownRubric = state.rubric_stamp) {
  const next = await session.insist(address("/answer", { brief: 1 }));
  if (next.stamp === ownStamp && next.rubric_stamp === ownRubric) show(next, { keepsTyping: true });
  else await showNews();
}

async function showNews() {
  await reload();
  session.interrupt("Someone else has changed this mark, its rubric or the work.");
}

function go(where) {
  if (!isReady()) return;
  page.flush();
  isMoving = true;
  wasKeyIgnored = false;
  act(async () => {
    tell("");
    await moveTo({ go: where });
    if (!state.is_last) scrollTo(0, 0);
    if (wasKeyIgnored) tell("Keys that you pressed before this answer appeared were ignored.");
    else if (state.is_last && state.left) tell("No other unmarked answer is free.");
    else if (state.is_last) tell("Every answer to this question is marked.");
  });
}

setInterval(async () => {
  const before = session.started;
  if (!state || session.pending) return;
  const next = await session.ask(address("/answer", { brief: 1 })).catch(() => null);
  if (!next || before !== session.started || page.isEditing() || session.isTyping()) return;
  if (next.stamp !== state.stamp || next.rubric_stamp !== state.rubric_stamp) act(showNews);
  else if (JSON.stringify(next) !== JSON.stringify(state)) show(next, { keepsTyping: true });
}, NEWS_MS);

// ---- Marking

function change(changesTo) {
  if (!isReady() || state.problem) return;
  act(async () => {
    const mark = { ...state.mark, waits: false, ...changesTo(state.mark) };
    drawMark({ ...state, mark }, toggle);
    const [stamp] = await session.saveMarks(state, [state], mark);
    tell("");
    state.mark = mark;
    await update(stamp);
  });
}

function toggle(place) {
  const id = state?.rubric[place]?.id;
  if (!id) return;
  change(({ items }) => {
    const others = ALONE.includes(id) ? [] : items.filter((other) => !ALONE.includes(other));
    return { typed: null, items: items.includes(id) ? items.filter((i) => i !== id) : [...others, id] };
  });
}

let pause;
page.isEditing = () => Boolean(state) && $("comment").value !== state.mark.comment.replace(/\r\n?/g, "\n");
page.flush = () => {
  clearTimeout(pause);
  const comment = $("comment").value;
  if (page.isEditing()) change(({ waits }) => ({ comment, waits }));
};
$("comment").onblur = page.flush;
$("comment").oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(page.flush, 1000);
};

$("points").onchange = ({ target }) => {
  const typed = target.value.trim() ? pointsIn(target, state.points) : null;
  if (typed !== null || !target.value.trim()) change(() => ({ typed }));
};
$("points").onkeydown = ({ key, target }) => {
  if (key === "Enter" && (!target.value.trim() || pointsIn(target, state.points) !== null)) {
    target.blur();
  }
};
$("confirm").onclick = () => state?.mark.waits && change(() => ({}));

// ---- Groups

$("group").onclick = () => {
  if (!isReady() || !state.alike) return;
  act(async () => {
    $("alike").innerHTML = (await session.insist(address("/alike"))).html;
    $("alike").hidden = false;
    $("alike").querySelector("button")?.addEventListener("click", markGroup);
  });
};

function markGroup() {
  if (!isReady() || $("alike").hidden) return;
  const ticked = [...$("alike").querySelectorAll("input:checked")];
  const members = ticked.flatMap((box) => JSON.parse(box.dataset.members));
  act(async () => {
    if (state.score === null || state.mark.waits) return tell("Mark this answer first.");
    if (members.length) await session.saveMarks(state, members, state.mark);
    $("alike").hidden = true;
    tell(`Marked ${members.length} more.`);
    await update();
  });
}

// ---- The rubric

function changeRubric(changesTo, isInEditor) {
  act(async () => {
    const stamp = await session.saveRubric(state, changesTo(state.rubric));
    if (isInEditor) editedRubric = stamp; // so that the field in use is not drawn again
    await update(state.stamp, stamp);
  });
}

function changeItem(id, fields) {
  const changed = (old) => (old.id !== id ? [old] : fields ? [{ ...old, ...fields }] : []);
  changeRubric((items) => items.flatMap(changed), Boolean(fields));
}

$("add").onsubmit = (event) => {
  event.preventDefault();
  const { text, lost } = event.target.elements;
  const added = { id: crypto.randomUUID(), text: text.value, share: shareOf(lost, state) };
  if (added.share === null) return;
  changeRubric((items) => [...items, added]);
  event.target.reset();
  document.activeElement.blur();
  $("editor").open = false;
};

// ---- Keys, and the first answer

for (const where of ["unmarked", "previous", "next"]) $(where).onclick = () => go(where);
for (let place = 0; place < 10; place++) page.keys[(place + 1) % 10] = () => toggle(place);
Object.assign(page.keys, {
  n: $("unmarked").onclick,
  arrowleft: $("previous").onclick,
  arrowright: $("next").onclick,
  y: $("confirm").onclick,
  g: $("group").onclick,
  m: markGroup,
  c: () => $("comment").focus(),
  p: () => {
    $("points").focus();
    $("points").select();
  },
  a: () => {
    $("editor").open = true;
    $("add").elements.text.focus();
  },
});

page.afterRefusal = () => {
  editedRubric = "";
  return reload();
};
const showElsewhere = page.showAgain;
page.showAgain = (place) => {
  const isHere = place.pathname === location.pathname && place.searchParams.get("item") === item;
  return isHere ? moveTo({ key: place.searchParams.get("key") }) : showElsewhere(place);
};

moveTo({ key: new URLSearchParams(location.search).get("key") ?? "" }).catch((e) => tell(e.message));
