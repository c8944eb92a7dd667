"use strict";

const POLL_MS = 2000, WAIT_MS = 700, BEST = 5, LONG_BRIEF = 110;
const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const token = new URLSearchParams(location.search).get("token");
const rater = raterName();
const cards = ["first", "second"].map(buildCard);

let ticket = null, scores = [null, null], current = 0, status = null, repeating = 0;

// A random name, so that this browser is shown every creature before any twice.
function raterName() {
  const fresh = [...crypto.getRandomValues(new Uint8Array(8))].map((n) => n.toString(16).padStart(2, "0")).join("");
  try {
    return /^\w{16}$/.test(localStorage.rater) ? localStorage.rater : (localStorage.rater = fresh);
  } catch {
    return fresh;
  }
}

function buildCard(which, side) {
  const card = $("card").content.firstElementChild.cloneNode(true), group = card.querySelector(".scores");
  card.querySelector("img").alt = `The ${which} creature, moving`;
  group.setAttribute("aria-label", `Score for the ${which} creature`);
  for (let value = 0; value <= BEST; value++) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: value });
    button.onclick = (event) => {
      if (event.detail) button.blur(); // after a click, Enter still means Next
      score(side, value);
    };
    group.append(button);
  }
  card.querySelector("img").onclick = ({ target }) => {
    target.parentElement.classList.toggle("near"); // on a phone
    choose(side);
  };
  $("pair").append(card);
  return card;
}

// Tries until the server answers. Sending a rating twice is safe, because a ticket counts once.
async function call(route, query = {}, body = undefined) {
  for (;;) {
    let problem = "No connection. Trying again; nothing that you have rated is lost.";
    try {
      const response = await fetch(`/api/${route}?${new URLSearchParams({ token, rater, ...query })}`, {
        ...(body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) }),
        signal: AbortSignal.timeout?.(10000),
      });
      const answer = await response.json();
      if (response.ok || answer.waiting || response.status === 400) {
        $("trouble").hidden = true;
        return answer;
      }
      problem = answer.error;
    } catch {
      // the usual problem
    }
    Object.assign($("trouble"), { textContent: problem, hidden: false });
    await sleep(1000);
  }
}

async function refresh() {
  status = await call("status");
  const { brief, generation, candidates, drawn, ratings_wanted: wanted, ratings_lacking: lacking } = status;
  if ($("brief").textContent !== brief) $("brief").textContent = brief;
  $("brief").classList.toggle("long", brief.length > LONG_BRIEF);
  const progress = drawn < candidates ? `${drawn} of ${candidates} drawn` : lacking ? `${lacking} more from the team` : "fully rated";
  $("where").textContent = `Generation ${generation} · ${progress}`;
  Object.assign($("bar"), { max: wanted, value: wanted - lacking });
}

function showWaiting() {
  const drawing = status.waiting === "drawing", lacking = status.ratings_lacking, left = Math.ceil(status.seconds_left);
  const time = left > 5400 ? `${Math.round(left / 3600)} hours` : left > 90 ? `${Math.round(left / 60)} min` : `${left} s`;
  $("pair").hidden = $("next").hidden = true;
  $("wait").hidden = false;
  $("wait-title").textContent = drawing ? `Drawing generation ${status.generation}` : "You have rated them all";
  $("wait-text").textContent = drawing ? `Ready so far: ${status.drawn} of ${status.candidates}.`
    : lacking ? `The next generation is bred after ${lacking} more rating${lacking > 1 ? "s" : ""}. Yours count too.`
    : left ? `The next generation is bred in ${time}.` : "Breeding the next generation.";
  Object.assign($("wait-bar"), { hidden: !drawing, max: status.candidates, value: status.drawn });
  $("again").hidden = drawing;
}

function loaded(source) {
  return new Promise((done) => {
    Object.assign(new Image(), { onload: () => done(true), onerror: () => done(false), src: source });
  });
}

async function nextPair() {
  for (;; await sleep(WAIT_MS)) {
    await refresh();
    const again = repeating === status.generation;
    if (status.waiting === "drawing" || (status.waiting && !again)) {
      showWaiting();
      continue;
    }
    const pair = await call("pair", { again });
    if (pair.ticket && (await Promise.all(pair.creatures.map(({ picture }) => loaded(picture)))).every(Boolean)) {
      pair.creatures.forEach(({ picture }, side) => (cards[side].querySelector("img").src = picture));
      [ticket, scores] = [pair.ticket, [null, null]];
      $("pair").hidden = $("next").hidden = false;
      $("wait").hidden = true;
      return choose(0);
    }
  }
}

function choose(side) {
  current = side;
  cards.forEach((card, each) => {
    card.classList.toggle("current", each === side);
    card.querySelectorAll("button").forEach((b, value) => b.setAttribute("aria-pressed", scores[each] === value));
  });
  $("next").disabled = !ticket || scores.includes(null);
}

function score(side, value) {
  if (!ticket) return;
  scores[side] = value;
  choose(scores[1 - side] === null ? 1 - side : side);
}

async function submit() {
  if ($("next").disabled) return;
  const body = { ticket, scores };
  ticket = null;
  choose(current);
  await call("ratings", {}, body);
  await nextPair();
}

$("next").onclick = submit;
$("again").onclick = () => (repeating = status.generation);
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const digit = /^[0-5]$/.exec(event.key) ?? /(?<=^Digit)[0-5]$/.exec(event.code); // on AZERTY, digits need Shift
  const side = { ArrowLeft: 0, ArrowUp: 0, Backspace: 0, ArrowRight: 1, ArrowDown: 1 }[event.key];
  const onButton = event.target.closest("button:enabled");
  if (digit) {
    onButton?.blur();
    score(current, Number(digit[0]));
  } else if (side !== undefined) choose(side);
  else if ((event.key === "Enter" || event.key === " ") && !onButton) {
    if (!$("wait").hidden && !$("again").hidden) $("again").click();
    else submit();
  } else return;
  event.preventDefault();
});

nextPair();
(async () => {
  for (;;) {
    await sleep(POLL_MS);
    if (ticket && !document.hidden) await refresh();
  }
})();
