"use strict";
const $ = (selector) => document.querySelector(selector);
const COMMENT_KEYS = "qwertyuio";
const points = $("#points"), comment = $("#comment");
let questions, question, place, answer, saved;
let pointsBefore = "";  // Restored if the number being typed turns out invalid, so the "4" of "45" is not saved.

// Actions run one after another, so that a key is never applied to the wrong answer.
let queue = Promise.resolve();
function act(action) {
  queue = queue.then(action).catch((problem) => say(problem.message, true));
}

function say(text, failed = false) {
  $("#status").textContent = text;
  $("#status").className = failed ? "failed" : "";
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function ask(address, body) {
  const stopped = () => Promise.reject(new Error("rlgrader mark has stopped. Start it again, and open its new address."));
  const reply = await fetch(address, body && { method: "POST", body: JSON.stringify(body) }).catch(stopped);
  const content = await reply.json().catch(stopped);
  if (!reply.ok) throw new Error(content.error);
  return content;
}

const isMark = () => /^\d*[.,]?\d*$/.test(points.value) && !(points.value.replace(",", ".") > (question.points || Infinity));
const typed = () => ({ points: (isMark() ? points.value : pointsBefore).replace(/[.,]$/, "").replace(",", "."), comment: comment.value });
const isSaved = () => !answer || JSON.stringify(typed()) === JSON.stringify(saved);
const lines = () => comment.value.split("\n").map((line) => line.trim()).filter(Boolean);

async function save() {
  while (!isSaved()) {
    const mark = typed(), entry = question.answers[place];
    const reply = await ask("answer", { id: entry.id, question: question.name, answer: answer.digest, ...mark })
      .catch((problem) => Promise.reject(new Error(`Not saved: ${problem.message}`)));
    [saved, entry.state] = [mark, reply.state];
    say("Saved");
    drawProgress();
    drawOthers();
  }
  if (answer && !isMark()) throw new Error(`Not saved: give between 0 and ${question.points} points.`);
}

// The page moves to another answer only once the current mark is saved.
async function show(nextQuestion, nextPlace) {
  await save();
  const entry = nextQuestion.answers[nextPlace];
  const query = { id: entry.id, question: nextQuestion.name, name: $("#names").checked };
  const next = await ask(`answer?${new URLSearchParams(query)}`);
  await save();
  if (question) question.comments = [...new Set([...question.comments, ...lines()])];
  if (question !== nextQuestion) drawQuestion(nextQuestion);
  [question, place, answer, entry.state] = [nextQuestion, nextPlace, next, next.state];
  points.value = answer.mine?.points ?? "";
  comment.value = answer.mine?.comment ?? "";
  pointsBefore = points.value;
  saved = typed();
  document.activeElement.blur();
  say("");
  drawAnswer();
}

// The server has already escaped or removed anything active in this HTML.
function drawQuestion(shown) {
  for (const part of ["text", "rubric", "model"]) {
    $(`#${part}`).innerHTML = shown[part];
    $(`#${part}`).parentElement.hidden = !shown[part];
  }
  $("#most").textContent = shown.points;
  $("#scoring").hidden = !shown.points;
  $("#unscored").hidden = Boolean(shown.points);
}

function drawAnswer() {
  const pictures = (names, loading) => names.map((name) => element("img", { loading, src: `plots/${name}`, alt: "A plot from the student's notebook" }));
  $("#heading").textContent = `Answer ${place + 1} of ${question.answers.length}`;
  $("#name").textContent = answer.name ?? "";
  $("#answer").innerHTML = answer.html || '<p class="soft">No answer was found under the question.</p>';
  $("#answer").scrollTop = 0;
  $("#plots").replaceChildren(...pictures(answer.plots, "eager"));
  $("#more-plots").hidden = !answer.other_plots.length;
  $("#more-plots summary").textContent = `Other plots in the notebook (${answer.other_plots.length})`;
  $("#more-plots div").replaceChildren(...pictures(answer.other_plots, "lazy"));
  $("#other-text").hidden = !answer.other_text;
  $("#other-text").open = !answer.html;
  $("#other-text div").innerHTML = answer.other_text;
  $("#context").hidden = !(answer.plots.length || answer.other_plots.length || answer.other_text);
  drawComments();
  drawOthers();
  drawProgress();
}

function drawComments() {
  const button = (line, index) => element(
    "button",
    { ariaPressed: lines().includes(line), onclick: () => act(() => toggle(line)) },
    ...(COMMENT_KEYS[index] ? [element("kbd", {}, COMMENT_KEYS[index]), " "] : []),
    line,
  );
  $("#reusable").replaceChildren(...question.comments.map(button));
}

function drawOthers() {
  const line = (mark, when) => element("p", {}, `${mark.source}${when}: ${mark.points ?? "no"} points. ${mark.comment}`);
  const conflict = element("p", { className: "conflict" }, "The marks disagree, so this student has no final grade yet.");
  $("#others").replaceChildren(
    ...(question.answers[place].state === "conflict" ? [conflict] : []),
    ...answer.others.map((mark) => line(mark, "")),
    ...answer.earlier.map((mark) => line(mark, ", for an earlier answer")),
  );
}

function drawProgress() {
  const count = (one, state) => one.answers.filter((entry) => entry.state === state).length;
  const button = (one) => element(
    "button",
    { ariaPressed: one === question, title: one.name, onclick: () => act(() => show(one, Math.max(firstOpen(one, 0), 0))) },
    `${one.title} · ${count(one, "marked")}/${one.answers.length}`,
    count(one, "conflict") ? ` · ${count(one, "conflict")} in conflict` : "",
  );
  $("#questions").replaceChildren(...questions.map(button));
  $("#progress span").style.width = `${(100 * count(question, "marked")) / question.answers.length}%`;
}

function firstOpen(one, from) {
  const isOpen = (entry) => entry.state !== "marked";
  const later = one.answers.findIndex((entry, index) => index >= from && isOpen(entry));
  return later < 0 ? one.answers.findIndex(isOpen) : later;
}

async function move(step) {
  if (question.answers[place + step]) return show(question, place + step);
  await save();
  document.activeElement.blur();
  say(step < 0 ? "This is the first answer." : "This is the last answer.");
}

async function nextUnmarked() {
  await save();
  const other = [question, ...questions].find((one) => firstOpen(one, 0) >= 0);
  return other ? show(other, firstOpen(other, other === question ? place + 1 : 0)) : say("Everything is marked.");
}

function toggle(line) {
  if (!line) return;
  comment.value = (lines().includes(line) ? lines().filter((other) => other !== line) : [...lines(), line]).join("\n");
  drawComments();
  return save();
}

function give(value) {
  if (!question.points) return;
  points.value = value;
  return save();
}

// The first digit replaces the points, and what follows adds to them.
function typeDigit(key) {
  const start = document.activeElement === points ? points.value : "";
  points.focus();
  return give(start + key);
}

const KEYS = {
  Enter: () => move(1),
  ArrowRight: () => move(1),
  ArrowLeft: () => move(-1),
  n: nextUnmarked,
  f: () => give(question.points),
  c: () => comment.focus(),
  Backspace: () => give(points.value.slice(0, -1)),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target === comment) {
    if (key === "Escape") comment.blur();
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) act(KEYS.Enter);
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || (key === "Enter" && target.matches("button:focus-visible, summary:focus-visible"))) return;
  const hasSelection = target === points && points.selectionStart !== points.value.length;
  const index = key.length === 1 ? COMMENT_KEYS.indexOf(key) : -1;
  const action = /^[0-9.,]$/.test(key) ? () => typeDigit(key) : index >= 0 ? () => toggle(question.comments[index]) : KEYS[key];
  if (!action || (hasSelection && /^([0-9.,]|Backspace)$/.test(key))) return;
  event.preventDefault();
  act(action);
});

// A button that was clicked must not be pressed again by the Enter that follows.
document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
points.oninput = comment.oninput = () => act(save);
points.onfocus = () => { pointsBefore = saved?.points ?? ""; };
points.onclick = () => points.select();
$("#names").onchange = () => act(() => show(question, place));
$("#previous").onclick = () => act(KEYS.ArrowLeft);
$("#next").onclick = () => act(KEYS.Enter);
$("#unmarked").onclick = () => act(nextUnmarked);
$("#none").onclick = () => act(() => give(0));
$("#full").onclick = () => act(KEYS.f);
window.addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());

act(async () => {
  $("#model").parentElement.open = innerWidth > 832;  // Below that, it would push the answer off the screen.
  ({ questions } = await ask("overview"));
  if (!questions[0]?.answers.length) throw new Error("There are no answers in this share.");
  const first = questions.find((one) => one.points && firstOpen(one, 0) >= 0) ?? questions[0];
  await show(first, Math.max(firstOpen(first, 0), 0));
});
