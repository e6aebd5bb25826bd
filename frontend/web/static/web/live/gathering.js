// A table before its match: the seats follow who comes and goes, and the match's start opens it.

import { byId } from "../draw.js";
import { connect } from "../socket.js";

const { key, revision } = byId("gathering").dataset;
let shown = Number(revision);
let leaving = false;
const address = `/tables/${key}/`; // after a refusal, the page's own is that of the form
const reload = () => leaving || location.replace(address);

addEventListener("submit", (event) => { leaving = !event.defaultPrevented; });
addEventListener("pageshow", () => { leaving = false; });
connect(() => `/ws/tables/${key}/gathering`, {
  async message(now) {
    if (now.started) return reload();
    byId("begin")?.toggleAttribute("hidden", !now.mayStart);
    if (now.revision <= shown) return;
    const response = await fetch(address).catch(() => null);
    const fresh = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html").getElementById("gathering");
    if (!fresh || fresh.dataset.role !== byId("gathering").dataset.role) return response && reload();
    if (Number(fresh.dataset.revision) <= shown) return;
    shown = Number(fresh.dataset.revision);
    const focused = document.activeElement.id;
    byId("seats").replaceChildren(...fresh.querySelector("#seats").children);
    if (focused) byId(focused)?.focus();
  },
  refused: reload,
});

byId("join").elements.name?.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.form.requestSubmit());

const link = byId("invitation");
link?.addEventListener("focus", () => link.select());
byId("copy")?.addEventListener("click", async ({ target }) => {
  link.select();
  // A page that is not on HTTPS has no `clipboard`.
  await (navigator.clipboard?.writeText(link.value) ?? document.execCommand("copy"));
  target.textContent = target.dataset.done;
});
