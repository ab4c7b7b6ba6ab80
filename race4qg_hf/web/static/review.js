// The review of a quiz. Gradio runs this once, with `element`, `props`, `server` and `watch` in scope.
// The user's text reaches the page only as `value` or as text nodes, never as markup.

// A shadow root survives Gradio's redrawing of the element, and keeps its styles out.
const root = element.attachShadow({ mode: "open" });
root.innerHTML = props.markup;
const find = (selector, within = root) => within.querySelector(selector);
const fromTemplate = (name) => find(name).content.firstElementChild.cloneNode(true);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

// A quiz is never changed in place, so that Undo needs only a list of the earlier ones.
let quiz = null;
let identity = null;
let received = null;
let downloaded = null;
let picked = 0;
let waiting = false;
let arriving = false; // the quiz on the page is the one being written
let unwanted = []; // dropped and replaced items, which a replacement must not bring back
const earlier = [];

const locked = () => waiting || props.growing;
const choices = (item) => (item.type === "true_false" ? ["True", "False"] : item.options);

async function call(name, parameters) {
  const reply = await server.act(JSON.stringify([name, parameters])).catch(() => null);
  if (typeof reply !== "string") throw new Error("The server failed or has stopped; your quiz is still here. Try again.");
  const { result, error } = JSON.parse(reply);
  if (error) throw new Error(error[0].toUpperCase() + error.slice(1));
  return result;
}

/** Run a slow request with editing off, so that its result can't overwrite an edit. */
async function whileLocked(place, name, parameters, use) {
  const asked = quiz;
  waiting = true;
  place.classList.add("waiting");
  find(".notice", place).textContent = "";
  drawControls();
  try {
    const result = await call(name, parameters);
    if (quiz === asked) use(result); // or another quiz was made or opened meanwhile
  } catch (error) {
    find(".notice", place).textContent = error.message;
  }
  waiting = false;
  place.classList.remove("waiting");
  drawControls();
}

function change(fields) {
  if (quiz) earlier.push({ quiz, unwanted });
  quiz = { ...quiz, ...fields };
  drawControls();
}

function setItems(items, pick) {
  // Once the teacher has chosen the count, nothing is missing.
  change(items.length === quiz.items.length ? { items } : { items, requested: items.length, shortfall: null });
  picked = pick;
  draw();
}

function draw() {
  find("#quiz").hidden = false;
  find("#title").value = quiz.title ?? "";
  find("#shortfall").textContent = quiz.shortfall ?? "";
  find("#notes").replaceChildren();
  find("#items").replaceChildren(...quiz.items.map(drawCard));
  pick(Math.min(picked, quiz.items.length - 1));
  drawControls();
}

function drawControls() {
  find("#progress").hidden = !props.growing;
  find("#progress").textContent = arriving
    ? `Writing and checking: ${quiz.items.length} of ${quiz.requested} so far…`
    : "Reading the text. The first quiz takes longer, while the models load…";
  for (const control of root.querySelectorAll("button, [type=radio]")) control.disabled = locked();
  for (const field of root.querySelectorAll("textarea:not(.fixed), #title, #answer")) field.readOnly = locked();
  find("#undo").disabled ||= !earlier.length;
}

function drawCard(item, index) {
  const card = fromTemplate("#card");
  const notice = find(".notice", card);
  const kind = [props.labels[item.type], props.labels[item.skill]].filter(Boolean).join(" · ");
  find(".kind", card).textContent = `${index + 1}. ${kind}`;
  find(".question", card).value = item.question;
  find(".typed", card).hidden = choices(item).length > 0;
  find(".typed textarea", card).value = item.answer;
  find(".add", card).hidden = item.type !== "mcq" || item.options.length >= props.most_options;
  find(".choices", card).append(...choices(item).map((_, place) => drawChoice(item, index, place)));

  const check = (current) =>
    call("check", { item: { ...current, evidence: [] } })
      .then(() => "", (error) => error.message)
      .then((message) => current === quiz.items[index] && (notice.textContent = message));
  const edited = (fields) => quiz.items.with(index, { ...quiz.items[index], ...fields, checks: {} });
  // An edited item has lost its scores, and may have been left broken.
  if (!Object.keys(item.checks).length) check(item);

  for (const event of ["click", "focusin"]) {
    card.addEventListener(event, () => card.isConnected && index !== picked && pick(index));
  }
  card.onchange = () => {
    change({ items: edited(readCard(card, item.type)) });
    check(quiz.items[index]);
  };
  find(".add", card).onclick = () => {
    setItems(edited({ options: [...quiz.items[index].options, ""] }), index);
    find(".picked .choice:last-child textarea").focus();
  };
  card.querySelectorAll(".remove").forEach((button, place) => {
    button.onclick = () => setItems(edited({ options: quiz.items[index].options.toSpliced(place, 1) }), index);
  });
  const reject = () => (unwanted = [...unwanted, item]);
  find(".drop", card).onclick = () => {
    setItems(quiz.items.toSpliced(index, 1), index);
    reject();
  };
  find(".replace", card).onclick = () =>
    whileLocked(card, "replace", { quiz, index, avoid: unwanted }, (fresh) => {
      setItems(quiz.items.with(index, fresh), index);
      reject();
    });
  return card;
}

function drawChoice(item, index, place) {
  const row = fromTemplate("#choice");
  const [radio, text, remove] = row.children;
  const letter = String.fromCharCode(65 + place);
  const checked = place === choices(item).indexOf(item.answer);
  Object.assign(radio, { name: `key-${index}`, checked, ariaLabel: `${letter} is right` });
  Object.assign(text, { value: choices(item)[place], ariaLabel: `Option ${letter}` });
  Object.assign(remove, { hidden: choices(item).length <= 2, ariaLabel: `Remove option ${letter}` });
  if (item.type === "true_false") Object.assign(text, { className: "fixed", readOnly: true, onclick: () => radio.click() });
  return row;
}

function readCard(card, type) {
  const options = [...card.querySelectorAll(".choice textarea")].map((field) => field.value);
  const answer = find(":checked + textarea", card) ?? find(".typed textarea", card);
  return { question: find(".question", card).value, answer: answer.value, options: type === "mcq" ? options : [] };
}

function pick(index) {
  picked = Math.max(index, 0);
  root.querySelectorAll("li").forEach((card, place) => card.classList.toggle("picked", place === picked));
  const characters = Array.from(quiz.passage); // offsets count code points
  const parts = [];
  let done = 0;
  for (const { start, end } of (quiz.items[picked]?.evidence ?? []).toSorted((a, b) => a.start - b.start)) {
    if (end <= done) continue;
    const marked = characters.slice(Math.max(start, done), end).join("");
    parts.push(characters.slice(done, start).join(""), create("mark", { textContent: marked }));
    done = end;
  }
  const passage = find("#passage");
  passage.replaceChildren(...parts, characters.slice(done).join(""));
  const mark = find("mark");
  if (mark) passage.scrollTop = mark.offsetTop - passage.clientHeight / 3;
}

find("#format").append(...Object.entries(props.formats).map(([name, label]) => new Option(label, name)));
find("#format").value = "docx";
find("#title").onchange = (event) => change({ title: event.target.value.trim() || null });

find("#undo").onclick = () => {
  ({ quiz, unwanted } = earlier.pop());
  draw();
};

find("#ask").onsubmit = (event) => {
  event.preventDefault();
  const wanted = { passage: quiz.passage, answer: find("#answer").value, type: find("#type").value };
  whileLocked(find("#ask"), "ask", wanted, (item) => {
    setItems([...quiz.items, item], quiz.items.length);
    find("#answer").value = "";
  });
};

find("#download").onclick = async () => {
  const sent = quiz;
  const show = (notes) =>
    find("#notes").replaceChildren(...notes.map((note) => create("p", { className: "notice", textContent: note })));
  try {
    const { extension, content, notes } = await call("download", { quiz: sent, format: find("#format").value });
    const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
    const name = (sent.title ?? "").match(/[\p{L}\p{N}]{1,20}/gu)?.slice(0, 8).join("-") ?? "quiz";
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    create("a", { href, download: name + extension }).click();
    downloaded = sent;
    show(notes);
  } catch (error) {
    show([error.message]);
  }
};

window.addEventListener("beforeunload", (event) => quiz !== downloaded && event.preventDefault());

watch("growing", () => {
  arriving = false;
  drawControls();
});

watch("value", () => {
  const arrived = JSON.parse(props.value);
  if (arrived.identity === identity) {
    if (quiz !== received) return; // an item that was on its way at Stop must not undo an edit
    quiz = arrived.quiz;
  } else {
    change(arrived.quiz);
    [identity, picked, unwanted] = [arrived.identity, 0, []];
  }
  received = quiz;
  arriving = true;
  draw();
});
