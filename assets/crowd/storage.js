"use strict";
// What this browser remembers. Every tab reads and writes the same records, so all show the same pair and scores.

const PREFIX = `${document.body.dataset.contest} `, UNSENT = "unsent ", YEAR_SECONDS = 365 * 24 * 3600;

// Holds the records instead, once the browser has refused to store one.
let inMemory = null;

function records() {
  if (inMemory) return inMemory;
  try {
    return localStorage;
  } catch {
    return (inMemory = {});
  }
}

function read(key) {
  return JSON.parse(records()[PREFIX + key] ?? "null");
}

function write(key, value) {
  try {
    records()[PREFIX + key] = JSON.stringify(value);
  } catch {
    inMemory = { ...localStorage, [PREFIX + key]: JSON.stringify(value) };
  }
}

// A random name, by which the server counts this browser once. The cookie carries it over to a link with another port.
function raterName() {
  const fresh = [...crypto.getRandomValues(new Uint8Array(8))].map((n) => n.toString(16).padStart(2, "0")).join("");
  const known = [records().rater, /\bbeastwright_rater=(\w+)/.exec(document.cookie)?.[1]];
  const name = known.find((each) => /^\w{16}$/.test(each)) ?? fresh;
  document.cookie = `beastwright_rater=${name}; max-age=${YEAR_SECONDS}; samesite=strict`;
  try {
    records().rater = name;
  } catch {
    inMemory = { ...localStorage };
  }
  return name;
}

// The pairs that this rater has been dealt in one generation, which one is on show, and the scores by candidate.
function newSession(generation) {
  return { generation, pairs: [], position: 0, scores: {} };
}

function readSession() {
  return read("session") ?? newSession(0);
}

// A rating is stored before it is sent, and removed only when the server has answered. Each has a record of its own,
// so that a tab which removes one cannot undo another tab's change.
function queueRating(pair, scores, replace) {
  const body = { ticket: pair.ticket, scores: pair.ids.map((id) => scores[id]), replace };
  write(UNSENT + pair.ticket, { body, time: Date.now() });
}

function unsentRatings() {
  const keys = Object.keys(records()).filter((key) => key.startsWith(PREFIX + UNSENT));
  return keys.map((key) => read(key.slice(PREFIX.length))).filter(Boolean).sort((a, b) => a.time - b.time);
}

// One that was changed while it was on its way stays, to be sent again.
function forgetRating(rating) {
  const key = PREFIX + UNSENT + rating.body.ticket;
  if (records()[key] === JSON.stringify(rating)) delete records()[key];
}
