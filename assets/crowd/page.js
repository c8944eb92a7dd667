// Keeps the stored session in step with the server, and the page in step with the session. It follows storage.js.

const POLL_MS = 2000, RETRY_MS = 1000, REQUEST_MS = 10000, PICTURE_MS = 8000, LONGEST_PICTURE_MS = 64000, BEST = 5;
const $ = (id) => document.getElementById(id);
const token = new URLSearchParams(location.search).get("token");
const rater = raterName();
const cards = ["first", "second"].map(buildCard);

let status = null;
let shown = null, loading = null; // the tickets whose pictures are on the cards, and on their way
let activeSide = 0; // the card that the digit keys score
let serverProblem = "", pictureProblem = "", notice = "";
let pictureTimeout = PICTURE_MS;
let wake = () => {};

// The server

class Refusal extends Error {}

async function call(route, body = undefined) {
  const response = await fetch(`/api/${route}?${new URLSearchParams({ token, rater })}`, {
    ...(body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) }),
    signal: AbortSignal.timeout?.(REQUEST_MS),
  });
  const answer = await response.json();
  if (response.ok || answer.waiting || response.status === 400) return answer;
  throw new Refusal(answer.error);
}

async function sendRatings() {
  for (const rating of unsentRatings()) {
    const answer = await call("ratings", rating.body);
    if (answer.late) notice = "Your last scores arrived after their generation ended, and did not count.";
    else if (answer.error) notice = answer.error;
    forgetRating(rating);
  }
}

function followGeneration() {
  const session = readSession();
  if (session.generation === status.generation) return;
  if (currentPair(session)) notice ||= `Generation ${status.generation} has begun, so here is a new pair.`;
  write("session", newSession(status.generation));
}

async function dealPair() {
  const dealt = await call("pair"), session = readSession();
  if (dealt.generation !== session.generation || currentPair(session)) return;
  const ids = dealt.creatures.map(({ id }) => id), rated = ids.filter((_, side) => dealt.scores[side] !== null);
  for (const id of rated) session.scores[id] = dealt.scores[ids.indexOf(id)];
  session.pairs.push({ ticket: dealt.ticket, ids, rated, sent: false });
  write("session", session);
}

async function keepInStep() {
  for (;;) {
    const woken = new Promise((done) => (wake = done));
    try {
      await sendRatings();
      if (!document.hidden || !status) {
        status = await call("status");
        followGeneration();
        if (!currentPair(readSession()) && !status.waiting && !unsentRatings().length) await dealPair();
      }
      serverProblem = "";
    } catch (error) {
      serverProblem = error instanceof Refusal ? error.message : "The server is not answering.";
    }
    render();
    const pause = serverProblem || !currentPair(readSession()) ? RETRY_MS : POLL_MS;
    await Promise.race([woken, new Promise((done) => setTimeout(done, pause))]);
  }
}

// Pictures

function loadPicture(id) {
  return new Promise((done, fail) => {
    const image = new Image();
    const timer = setTimeout(() => {
      image.removeAttribute("src"); // frees its connection
      fail(new DOMException("", "TimeoutError"));
    }, pictureTimeout);
    image.onload = () => {
      clearTimeout(timer);
      done(image);
    };
    image.onerror = fail;
    image.src = `/pictures/${id}.webp?${new URLSearchParams({ token, clip: status.clip })}`;
  });
}

async function showPictures(pair) {
  loading = pair.ticket;
  let images;
  try {
    images = await Promise.all(pair.ids.map(loadPicture));
  } catch (error) {
    if (error.name === "TimeoutError") pictureTimeout = Math.min(2 * pictureTimeout, LONGEST_PICTURE_MS);
    if (loading === pair.ticket) await retryPictures(pair);
    return;
  }
  if (loading !== pair.ticket) return;
  images.forEach((image, side) => {
    Object.assign(image, { alt: `The ${side ? "second" : "first"} creature, moving`, draggable: false });
    cards[side].querySelector("img").replaceWith(image);
    cards[side].querySelector(".frame").classList.remove("near");
  });
  [shown, loading, pictureProblem] = [pair.ticket, null, ""];
  activeSide = Math.max(pair.ids.findIndex((id) => !(id in readSession().scores)), 0);
  render();
}

// A pair that has been given no score is exchanged for another. Any other is loaded again.
async function retryPictures(pair) {
  pictureProblem = "A picture did not load. Trying again.";
  render();
  await new Promise((done) => setTimeout(done, RETRY_MS));
  if (loading !== pair.ticket) return;
  const session = readSession();
  if (currentPair(session)?.ticket === pair.ticket && !pair.ids.some((id) => id in session.scores)) {
    session.pairs.pop();
    write("session", session);
  }
  loading = null;
  wake();
}

// What the rater does

function currentPair(session) {
  return session.pairs[session.position];
}

function isOnShow(pair) {
  return Boolean(pair) && pair.ticket === shown;
}

function save(session) {
  notice = "";
  write("session", session);
  render();
}

// A change to a score that has been sent is sent at once.
function score(side, value) {
  const session = readSession(), pair = currentPair(session);
  if (!isOnShow(pair)) return;
  session.scores[pair.ids[side]] = value;
  activeSide = pair.ids[1 - side] in session.scores ? side : 1 - side;
  const sent = session.pairs.find((each) => each.sent && each.ids.includes(pair.ids[side]));
  if (sent) {
    queueRating(sent, session.scores, true);
    wake();
  }
  write("session", session);
  render();
}

function canGoOn(session) {
  const pair = currentPair(session);
  return Boolean(pair?.sent) || (isOnShow(pair) && pair.ids.every((id) => id in session.scores));
}

function next() {
  const session = readSession(), pair = currentPair(session);
  if (!canGoOn(session)) return;
  if (!pair.sent) queueRating(pair, session.scores, pair.rated.length > 0);
  pair.sent = true;
  session.position += 1;
  save(session);
  wake();
}

function back() {
  const session = readSession();
  if (!session.position) return;
  session.position -= 1;
  save(session);
}

// The page

function buildCard(which, side) {
  const card = $("card").content.firstElementChild.cloneNode(true), group = card.querySelector(".scores");
  group.setAttribute("aria-label", `Score for the ${which} creature`);
  for (let value = 0; value <= BEST; value++) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: value });
    button.onclick = () => score(side, value);
    group.append(button);
  }
  card.querySelector(".frame").onclick = ({ currentTarget }) => {
    currentTarget.classList.toggle("near");
    activeSide = side;
    render();
  };
  group.addEventListener("focusin", () => {
    activeSide = side; // the digits score the card that Tab has reached
    render();
  });
  $("pair").append(card);
  return card;
}

// Setting the same text again would make a screen reader repeat it.
function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

function plural(count, one, many) {
  return `${count} ${count === 1 ? one : many}`;
}

function render() {
  const session = readSession(), pair = status ? currentPair(session) : undefined;
  if (!pair || isOnShow(pair)) loading = null;
  else if (loading !== pair.ticket) showPictures(pair);
  if (isOnShow(pair) || (!pair && status?.waiting)) pictureProblem = "";
  // Between two pairs the last one stays, so that the page does not flash.
  const lingering = !$("pair").hidden && !serverProblem && !pictureProblem && Boolean(pair || !status.waiting);
  $("pair").hidden = !isOnShow(pair) && !lingering;
  $("pair").inert = !isOnShow(pair);
  $("wait").hidden = !$("pair").hidden;
  $("back").disabled = !status || !session.position;
  $("next").disabled = !status || !canGoOn(session);
  if (isOnShow(pair)) renderCards(pair, session.scores);
  renderTrouble();
  if (!status) return;
  renderBrief();
  renderProgress();
  renderWaiting(pair);
}

function renderCards(pair, scores) {
  cards.forEach((card, side) => {
    const id = pair.ids[side];
    card.classList.toggle("current", side === activeSide);
    card.querySelector(".note").hidden = !pair.sent && !pair.rated.includes(id);
    card.querySelectorAll("button").forEach((button, value) => button.setAttribute("aria-pressed", scores[id] === value));
  });
}

function renderTrouble() {
  let problem = serverProblem || pictureProblem;
  if (serverProblem && unsentRatings().length) {
    problem += inMemory ? " Keep this page open until your scores are sent." : " This browser is keeping your scores to send.";
  }
  setText("trouble", problem || notice);
  $("trouble").hidden = !problem && !notice;
  $("trouble").classList.toggle("notice", !problem);
}

function renderBrief() {
  setText("brief", status.brief);
  setText("whole-text", status.brief);
  const overflows = () => $("brief").scrollHeight > $("brief").clientHeight + 2;
  $("brief").classList.remove("long");
  $("brief").classList.toggle("long", overflows());
  $("more").hidden = !overflows();
}

function renderProgress() {
  const { generation, seen, rateable, ratings_wanted: wanted, ratings_lacking: lacking } = status;
  setText("mine", `You: ${seen} of ${rateable} rated`);
  Object.assign($("bar"), { max: rateable, value: seen });
  setText("where", `Generation ${generation} · team ${Math.floor((100 * (wanted - lacking)) / wanted)}%`);
}

function renderWaiting(pair) {
  const waiting = pair || serverProblem ? null : status.waiting, seconds = Math.ceil(status.seconds_left);
  let title = "One moment", text = "";
  if (serverProblem) {
    title = "Waiting for the server";
  } else if (waiting === "drawing") {
    title = `Drawing generation ${status.generation}`;
    text = `Ready so far: ${status.drawn} of ${status.candidates}.`;
  } else if (waiting) {
    title = "You have rated them all";
    if (status.raters_lacking) text = `The next generation needs ratings from ${plural(status.raters_lacking, "more person", "more people")}.`;
    else if (seconds > 5400) text = `The next generation is bred in ${Math.round(seconds / 3600)} hours.`;
    else if (seconds > 90) text = `The next generation is bred in ${Math.round(seconds / 60)} min.`;
    else if (seconds) text = `The next generation is bred in ${seconds} s.`;
    else text = "Breeding the next generation.";
  }
  setText("wait-title", title);
  setText("wait-text", text);
  Object.assign($("wait-bar"), { hidden: waiting !== "drawing", max: status.candidates, value: status.drawn });
}

$("next").onclick = next;
$("back").onclick = back;
$("more").onclick = () => $("whole").showModal();
addEventListener("click", (event) => {
  if (event.detail) event.target.closest("button")?.blur(); // after a click, Enter still means Next
}, true);
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || $("whole").open) return;
  const digit = /^[0-5]$/.exec(event.key) ?? /(?<=^Digit)[0-5]$/.exec(event.code); // on AZERTY, digits need Shift
  const side = { ArrowLeft: 0, ArrowUp: 0, Backspace: 0, ArrowRight: 1, ArrowDown: 1 }[event.key];
  const onButton = event.target.closest("button:enabled");
  if (digit) {
    onButton?.blur();
    score(activeSide, Number(digit[0]));
  } else if (side !== undefined) {
    activeSide = side;
    render();
  } else if (event.key.toLowerCase() === "b") back();
  else if (event.key.toLowerCase() === "z") cards[activeSide].querySelector(".frame").classList.toggle("near");
  else if ((event.key === "Enter" || event.key === " ") && !onButton) next();
  else return;
  event.preventDefault();
});
for (const event of ["storage", "resize"]) addEventListener(event, render);
for (const event of ["online", "visibilitychange"]) addEventListener(event, () => wake());

keepInStep();
