// What all the pages share: the marker's name, saving in order, undoing, and keys.

export const $ = (id) => document.getElementById(id);
export const who = () => localStorage.who ?? "";

// A page sets these, and may add flush, afterRefusal and showAgain.
export const page = { keys: {}, isEditing: () => false };

export function tell(text) {
  $("notice").textContent = text;
  $("notice").hidden = !text;
}

// After news, keys do nothing until the marker pauses, since they were meant for what was there.
const PAUSE_MS = 700;
let deafUntil = 0;
let interruptions = 0;

export function interrupt(text) {
  tell(text);
  interruptions += 1;
  deafUntil = performance.now() + PAUSE_MS;
}

// A field of type "number" would drop a decimal comma, and read 0,5 as 5.
export function pointsIn(field, most) {
  const text = field.value.trim().replace(",", ".");
  const isValid = /^\d*\.?\d+$/.test(text) && Number(text) <= most;
  field.setCustomValidity(isValid ? "" : `Type points from 0 to ${most}.`);
  field.addEventListener("input", () => field.setCustomValidity(""), { once: true });
  return field.reportValidity() ? Number(text) : null;
}

export const isTyping = () => document.activeElement.matches("textarea, input:not([type=checkbox])");

// ---- Requests

export class Refusal extends Error {}

export async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify({ who: who(), ...body }) };
  const response = await fetch(path, options);
  if (response.ok) return response.json();
  const mayPassLater = [403, 503].includes(response.status);
  throw new (mayPassLater ? Error : Refusal)(await response.text());
}

// While the server is away this waits for it. The server takes a repeated change only once.
export async function insist(path, body) {
  for (let isFirstTry = true; ; isFirstTry = false) {
    try {
      const reply = await ask(path, body);
      if (!isFirstTry) tell("");
      return reply;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const cause = error instanceof TypeError ? "The server does not answer." : error.message;
      tell(`${cause} Keep this page open. It tries again, and changes that wait are then saved: ${pending}.`);
      await new Promise((resolve) => setTimeout(resolve, 500));
    }
  }
}

// ---- Actions run one after another. A refusal, or news, drops those that wait.

let queue = Promise.resolve();
export let started = 0;
export let pending = 0;

export function act(action) {
  const interruptionsBefore = interruptions;
  started += 1;
  pending += 1;
  $("saving").textContent = "Saving";
  queue = queue.then(async () => {
    let isDone = interruptions === interruptionsBefore;
    try {
      if (isDone) await action();
    } catch (error) {
      isDone = false;
      await page.afterRefusal?.().catch(() => {});
      interrupt(`Not saved. ${error.message}`);
    }
    pending -= 1;
    if (!pending) $("saving").textContent = isDone ? "Saved" : "Not saved";
  });
  return queue;
}

let isLeaving = false;
export function goTo(address) {
  isLeaving = true;
  if (address) location.assign(address);
  else location.reload();
}
addEventListener("beforeunload", (event) => {
  if (!isLeaving && (pending || page.isEditing())) event.preventDefault();
});

// ---- Each change leaves behind the request that undoes it. This tab keeps the last 200.

const undoings = JSON.parse(sessionStorage.undoings ?? "[]");

function keepUndoings() {
  sessionStorage.undoings = JSON.stringify(undoings.slice(-200));
  $("undo").disabled = !undoings.length;
}

// `olds` are the marks as they were shown, each with its student's key and its stamp.
export async function saveMarks({ item, rubric_stamp }, olds, mark) {
  const marks = olds.map(({ key, stamp }) => ({ key, stamp, mark }));
  const { stamps } = await insist("/marks", { item, rubric_stamp, marks });
  const back = olds.map((old, i) => ({ key: old.key, stamp: stamps[i], mark: old.mark }));
  if (olds.some((old, i) => old.stamp !== stamps[i])) {
    const body = { item, rubric_stamp, marks: back, is_undo: true };
    undoings.push({ path: "/marks", body, address: location.href });
    keepUndoings();
  }
  return stamps;
}

export async function saveRubric({ item, rubric, rubric_stamp }, items) {
  const { news, stamp } = await insist("/rubric", { item, rubric_stamp, rubric: { items } });
  const body = { item, rubric_stamp: stamp, rubric: { items: rubric } };
  undoings.push({ path: "/rubric", body, address: location.href });
  keepUndoings();
  tell(news);
  return stamp;
}

async function undo() {
  const last = undoings.pop();
  if (!last) return;
  keepUndoings();
  await insist(last.path, last.body);
  tell("Undone.");
  await page.showAgain(new URL(last.address));
}

page.showAgain = async (address) => {
  const isHere = address.pathname === location.pathname && address.search === location.search;
  goTo(isHere ? null : address);
};
$("undo").onclick = page.keys.u = () => {
  page.flush?.();
  act(undo);
};
keepUndoings();

// ---- Keys, and the header

addEventListener("keydown", (event) => {
  if ($("introduction").open || event.altKey || event.ctrlKey || event.metaKey) return;
  if (isTyping()) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (performance.now() < deafUntil) {
    deafUntil = performance.now() + PAUSE_MS;
    return;
  }
  const digit = event.code.match(/^Digit(\d)$/)?.[1]; // whatever the keyboard's layout
  const action = page.keys[digit ?? event.key.toLowerCase()];
  if (action) event.preventDefault();
  if (!event.repeat) action?.();
});

$("hide").onchange = () => {
  document.cookie = `scenelab-names=${$("hide").checked ? "hidden" : ""}; max-age=31536000`;
  page.flush?.();
  act(() => goTo());
};

const nameField = $("introduction").querySelector("input");
function introduce() {
  nameField.value = who();
  $("introduction").showModal();
}
$("introduction").querySelector("form").onsubmit = () => {
  $("who").textContent = localStorage.who = nameField.value.trim();
};
$("introduction").onclose = () => (who() ? document.activeElement.blur() : introduce());
$("who").onclick = introduce;
$("who").textContent = who();
if (!who()) introduce();
