// Runs a live table of any game: it talks to the server, paces the frames, and plays their cues.
//
// A game's script exports `mount(root, table)`, which returns an object with:
//
//   show(frame, { animate, resumed })
//       Draws `frame.snapshot`, with no controls for a move. If it returns a promise, as for a result
//       with a "Continue" button, the next frame waits for it. `resumed` marks a frame that is only
//       being put back, after a reload or to take back a prompt whose time has run out: do not wait
//       then. Friends may play on while the promise is pending, and then the next frame comes anyway.
//   offer(prompt)
//       The visitor is to move in the position last shown. It may call `table.move` at once.
//   changed(name)
//       Optional. One of `table.settings` has changed.
//
// `table` has:
//
//   seat, names, rules, words   The visitor's seat, names by seat, the rule set, the presenter's words.
//   settings, set(name, on)     The presenter's switches by name, and a way to change one.
//   decision                    How many moves the visitor has made.
//   move(move)                  Resolves to { refused: { why, code, step } }, and the prompt stands;
//                               or to {}, and frames follow. A call while one is under way is ignored.
//   ask(question)               Resolves to { answer } or { refused }.
//   canHold, hold()             Whether the prompt is a claim that lapses in moments; asks for more time.
//   tell(text)                  Shows a refusal; `move` does so itself. With no text, clears it.
//   sound(name)                 One of a frame's sounds.
//   portrait(seat)              The seat's character and speech bubble, --portrait wide. It is always
//                               the same element: put it in place at each drawing.
//   pause(ms)                   Waits so long at the usual pace, or less if the visitor skips.
//   skip()                      Hurries to the next frame with `hold`, or to the prompt.
//   slide(element, fromRect)    Moves an element in from where it was, unless motion is reduced.
//   keep(value), kept()         Stores JSON for this table in the browser, such as a rack's order.
//   startAddress                The start form. Options in its query are filled in: ?hands=3.
//
// The root's data-state is loading, playing, prompt, waiting or over; data-decision is `decision`.

import { byId, html } from "../draw.js";
import { followFriends } from "./friends.js";
import { openSocket } from "./requests.js";
import { bindSettings, tableStorage } from "./storage.js";
import { makePortrait, showEnding } from "./players.js";
import { stopSpeech, playSound, speak } from "./sounds.js";

const SLIDE_MS = 220;

const root = byId("table");
const data = JSON.parse(byId("table-data").textContent);
const storage = tableStorage(data.key);
const portraits = data.profiles.map(makePortrait);
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const settings = bindSettings(settingChanged);
const own = `${data.game}.`;
const pauses = new Set();

// All that the server has said, and the frames that are yet to be shown.
const state = {};
const queue = [];

let game, send, showFriends;
let received = storage.get("shown");
let shown, heldAt;
let offered = false;
let moving = false;
let playing = false;
let overtake = () => {};
let skipping = false;
let shownAt = -Infinity;

const setPhase = (phase) => void (root.dataset.state = phase);
// Friends do not wait for a slow page.
const pace = () => Math.min(settings.values.pace, state.company ? 1 : Infinity);
const animated = () => !reducedMotion.matches && pace() > 0 && !skipping;

const table = {
  seat: data.seat,
  names: data.names,
  rules: data.rules,
  words: data.words,
  startAddress: data.startAddress,
  decision: 0,
  settings: {},
  set: (name, on) => settings.set(own + name, on),
  move,
  ask,
  get canHold() {
    return state.pause === "claims" && !state.holding && heldAt !== state.decision;
  },
  hold() {
    if (table.canHold) send({ do: "hold", decision: table.decision });
    heldAt = state.decision;
  },
  tell: (text) => void Object.assign(byId("refusal"), { textContent: text ?? "", hidden: !text }),
  sound: (name) => void (settings.values.sound && playSound(name)),
  portrait: (seat) => portraits[seat].element,
  pause: (ms) => delay(ms * pace()),
  skip() {
    skipping = root.dataset.state === "playing";
    pauses.forEach((end) => end());
  },
  slide(element, from) {
    if (!animated() || !element || !from) return;
    const to = element.getBoundingClientRect();
    // Inside an SVG, a translation is in the units of the element's parent, which may be turned.
    const { a = 1, b = 0, c = 0, d = 1 } = element.parentNode.getScreenCTM?.()?.inverse() ?? {};
    const x = from.x + from.width / 2 - to.x - to.width / 2;
    const y = from.y + from.height / 2 - to.y - to.height / 2;
    element.animate({ translate: [`${a * x + c * y}px ${b * x + d * y}px`, "0 0"] }, { duration: SLIDE_MS, easing: "ease-out" });
  },
  keep: (value) => storage.set("kept", value),
  kept: () => storage.get("kept"),
};

function copySettings() {
  for (const [name, value] of Object.entries(settings.values)) {
    if (name.startsWith(own)) table.settings[name.slice(own.length)] = value;
  }
  byId("mute").setAttribute("aria-pressed", !settings.values.sound);
}

function settingChanged(name) {
  copySettings();
  if (!settings.values.sound) stopSpeech();
  if (name.startsWith(own)) game?.changed?.(name.slice(own.length));
}

function delay(ms) {
  if (skipping || document.hidden || ms <= 0) return Promise.resolve();
  return new Promise((done) => {
    const end = () => done(void pauses.delete(end));
    pauses.add(end);
    setTimeout(end, ms);
  });
}

async function move(chosen) {
  if (root.dataset.state !== "prompt") return {};
  setPhase("playing");
  shownAt = performance.now();
  moving = true;
  const reply = await send({ do: "move", decision: table.decision, move: chosen });
  moving = false;
  const late = reply.stale && !reply.repeated;
  table.tell(late ? byId("refusal").dataset.stale : reply.refused?.why);
  if (reply.refused && offered) {
    setPhase("prompt");
    return { refused: reply.refused };
  }
  // In a task of its own, so that the caller hears of the move before its frames come.
  if (!offered) setTimeout(play);
  return {};
}

async function ask(question) {
  const reply = await send({ do: "ask", decision: table.decision, question });
  return reply.stale && !reply.answer ? { refused: { why: byId("refusal").dataset.stale } } : reply;
}

function caption({ seat, caption: text }) {
  const name = seat === data.seat ? data.ownName : data.names[seat];
  byId("caption").replaceChildren(...(name && text ? [html("b", {}, name), " "] : []), text);
}

// Whether the table has gone on without this page: in another tab, or among friends.
function isBehind(frame) {
  return frame.decision < state.decision || (frame.hold && state.company && state.pause !== "deal" && !state.ending);
}

async function present(frame) {
  const hurried = frame.decision < state.decision;
  // Timed from the frame before and not from the message, so the server's work does not show.
  if (!hurried && !frame.answers) await delay(shownAt + frame.pause * pace() - performance.now());
  if (frame.hold) skipping = false;
  caption(frame);
  const showing = game.show(frame, { animate: animated() && !hurried, resumed: false });
  shown = frame;
  const quiet = skipping || hurried;
  if (!quiet) table.sound(frame.sound);
  if (frame.call && frame.seat !== null) {
    portraits[frame.seat].say(frame.call);
    const language = data.callLanguage || document.documentElement.lang;
    if (settings.values.sound && !quiet) speak(frame.call, language, data.profiles[frame.seat].pitch);
  }
  const overtaken = new Promise((done) => {
    overtake = () => isBehind(frame) && done();
  });
  overtake();
  await Promise.race([showing, overtaken]);
  storage.set("shown", frame.mark);
  shownAt = performance.now();
}

async function putBack(frame) {
  caption(frame);
  await game.show(frame, { animate: false, resumed: true });
  shown = frame;
}

// Shows the frames that have come, and then whatever they lead to.
async function play() {
  if (playing || moving) return;
  playing = true;
  while (queue.length) {
    setPhase("playing");
    const frame = queue.shift();
    await (frame.resumed ? putBack(frame) : present(frame));
  }
  playing = skipping = false;
  byId("reading").hidden = !(state.pause === "deal" && !state.holding && shown.mark[0] > 0);
  if (state.pause === "deal" && state.holding) send({ do: "ready" });
  if (offered) return;
  offered = Boolean(state.prompt || state.ending);
  setPhase(state.ending ? "over" : state.prompt ? "prompt" : "waiting");
  byId("leave").hidden = Boolean(state.ending);
  if (state.ending) showEnding(byId("ending"), state.ending, data.profiles, data.seat);
  else if (state.prompt) game.offer(state.prompt);
}

function update({ before, frames = [], ...facts }) {
  const changed = (name) => name in facts && JSON.stringify(facts[name]) !== JSON.stringify(state[name]);
  const [wasPrompting, leftBehind] = [root.dataset.state === "prompt", state.pause === "deal" && changed("pause")];
  const jumped = before && (!state.people || String(before.mark) !== String(received));
  if (jumped || frames.length || ["decision", "prompt", "ending"].some(changed)) {
    if (wasPrompting && !jumped) queue.push({ ...shown, resumed: true });
    if (offered || queue.length) setPhase("playing");
    offered = false;
  }
  if (frames[0]?.seat === data.seat && changed("decision") && state.people) frames[0].answers = true;
  Object.assign(state, facts);
  root.dataset.decision = table.decision = state.decision;
  if (jumped) queue.splice(0, Infinity, { ...before, resumed: true });
  queue.push(...frames.map((frame) => ({ ...frame, decision: state.decision })));
  received = (frames.at(-1) ?? before)?.mark ?? received;
  byId("delay").hidden = !state.delay;
  byId("delay").firstChild.textContent = state.delay;
  byId("delay").lastChild.hidden = !state.host;
  showFriends?.(state, facts);
  if (leftBehind) table.skip();
  overtake();
  play();
}

byId("mute").addEventListener("click", () => settings.set("sound", !settings.values.sound));
byId("refusal").addEventListener("click", () => table.tell());
byId("delay").lastChild.addEventListener("click", () => send({ do: "stand_in" }));
const menus = document.querySelectorAll(".live-bar details");
document.addEventListener("pointerdown", ({ target }) => menus.forEach((menu) => { menu.open &&= menu.contains(target); }));
document.addEventListener("keydown", ({ key }) => key === "Escape" && menus.forEach((menu) => { menu.open = false; }));

copySettings();
game = (await import(root.dataset.script)).mount(root, table);
send = openSocket(data.key, () => received, update);
showFriends = data.friends ? followFriends(data, portraits, send) : null;
