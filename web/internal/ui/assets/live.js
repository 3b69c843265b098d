// Keeps the regions marked data-live up to date. It never touches one that the
// operator is working in, nor changes what their next key, click or tap would do.
const every = 3000;
const toggle = document.getElementById("live");
const offline = document.getElementById("offline");
const catchUp = document.getElementById("catch-up");
const controls = "a, button, summary, input, select, textarea";
// A finger gives no warning of where it will land, so for touch a tick box counts too.
const deciders = "[data-form] > summary, [data-form] button" + (matchMedia("(any-pointer: coarse)").matches ? ", [form]" : "");
let freshAt = new Date();
let latest = 0;
let fetching = false;
let pressed = null;
let pointer = null;

function edited(field) {
  if (field.type === "checkbox") return field.checked || field.defaultChecked;
  return field.options ? field.selectedIndex > 0 : field.value !== field.defaultValue;
}

// An open form holds its region, and with it the revision that the operator saw.
function inUse(region) {
  const selection = getSelection();
  return (
    region.contains(pressed) ||
    region.querySelector("details[open] > form, form:focus-within, [data-refused]") ||
    [...region.querySelectorAll("input, textarea, select")].some(edited) ||
    (!selection.isCollapsed && selection.containsNode(region, true))
  );
}

// purpose is what a control does and to what. Its words would not do: every saga has a "Mark done".
function purpose(control) {
  if (!control) return "";
  const owner = control.closest("[data-form], details[id]");
  const target = control.getAttribute("href") ?? control.dataset.copy ?? control.dataset.saga ?? control.getAttribute("value");
  return JSON.stringify([control.tagName, owner?.dataset.form ?? owner?.id, target]);
}

const alike = (region, wanted) => [...region.querySelectorAll(controls)].filter((control) => purpose(control) === wanted);

// aim is what the operator may be about to press.
function aim() {
  const under = pointer && document.elementFromPoint(pointer.x, pointer.y);
  const buttons = [...document.querySelectorAll(deciders)]
    .filter((control) => control.matches("summary") || !control.closest("details:not([open])"))
    .map((control) => ({ purpose: purpose(control), box: control.getBoundingClientRect() }));
  return {
    pointed: purpose(under?.closest(controls) ?? under?.closest("label")?.control),
    buttons: buttons.filter(({ box }) => box.height > 0 && box.bottom > 0 && box.top < innerHeight),
  };
}

const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;

function misleads(before, after) {
  return (
    (after.pointed !== "" && after.pointed !== before.pointed) ||
    after.buttons.some((now) => before.buttons.some((was) => was.purpose !== now.purpose && overlap(was.box, now.box)))
  );
}

// keepPlace scrolls to make up for what has grown or shrunk above the first button in view.
function keepPlace({ buttons: [first] }) {
  const [same] = first ? alike(document, first.purpose) : [];
  if (same) scrollBy(0, same.getBoundingClientRect().top - first.box.top);
}

// replace reports false, with the page as it was, if next would mislead and was not asked for.
function replace(region, next, asked) {
  const focused = region.contains(document.activeElement) && document.activeElement;
  const twin = focused && alike(next, purpose(focused))[alike(region, purpose(focused)).indexOf(focused)];
  if (focused && focused !== region && !twin && !asked) return false;
  for (const open of region.querySelectorAll("details[id]")) {
    next.querySelector(`#${CSS.escape(open.id)}`)?.toggleAttribute("open", open.open);
  }
  const scrolled = [...region.querySelectorAll(".diagram")].map((diagram) => diagram.scrollLeft);
  const swap = (out, into, focus) => {
    out.replaceWith(into);
    into.querySelectorAll(".diagram").forEach((diagram, i) => (diagram.scrollLeft = scrolled[i] ?? 0));
    if (focus === into) into.tabIndex = -1;
    if (focus) focus.focus({ preventScroll: true });
  };
  const [before, top] = [aim(), scrollY];
  swap(region, next, focused && (twin || next));
  if (top > 0) keepPlace(before);
  if (asked || !misleads(before, aim())) return true;
  swap(next, region, focused);
  scrollTo({ top });
  return false;
}

// outdated returns an open form whose step, or whose saga's direction, is no longer as it says.
function outdated(region, next) {
  return [...region.querySelectorAll("details[open][data-basis]")].find(
    (open) => next.querySelector(`[data-form="${CSS.escape(open.dataset.form)}"]`)?.dataset.basis !== open.dataset.basis,
  );
}

function reveal(root) {
  for (const element of root.querySelectorAll("[data-needs-script]")) {
    element.hidden = "copy" in element.dataset && !navigator.clipboard;
  }
}

function update(page, asked) {
  let warning = "";
  let held = false;
  for (const region of document.querySelectorAll("[data-live]")) {
    const next = page.getElementById(region.id);
    if (!next || next.isEqualNode(region)) continue;
    if (!inUse(region)) held = !replace(region, next, asked) || held;
    else if (outdated(region, next)) {
      warning = `Since you opened the form, ${outdated(region, next).dataset.about} has changed. Read it again before you act.`;
    }
  }
  say(warning || (held ? "There are changes. They are held back so that no button moves." : ""), held && !warning);
}

async function refresh(asked) {
  if (fetching && !asked) return;
  fetching = true;
  const turn = ++latest;
  try {
    const reply = await fetch(location.origin + location.pathname + location.search, { redirect: "error", signal: AbortSignal.timeout(20000) });
    if (!reply.ok) throw new Error(reply.statusText);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (turn !== latest) return;
    reveal(page);
    update(page, asked);
    freshAt = new Date();
    document.title = page.title;
    document.dispatchEvent(new Event("refreshed"));
  } catch {
    say(`This page is from ${freshAt.toLocaleTimeString()} and could not be refreshed. Reload it if this lasts.`, false);
  } finally {
    if (turn === latest) fetching = false;
  }
}

function say(text, offerChanges) {
  if (offline.textContent !== text) offline.textContent = text;
  catchUp.hidden = !offerChanges;
}

const on = () => toggle.getAttribute("aria-pressed") === "true";
const tick = () => on() && !document.hidden && refresh(false);

reveal(document);
document.addEventListener("refresh", () => refresh(true));
catchUp.addEventListener("click", () => refresh(true));
if (document.querySelector("main [data-live]:not(#alarm)")) {
  toggle.hidden = false;
  toggle.addEventListener("click", () => toggle.setAttribute("aria-pressed", !on()));
  // A button that is replaced between press and release loses the click.
  addEventListener("pointerdown", (event) => (pressed = event.target));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (pressed = null));
  for (const move of ["pointerover", "pointermove"]) addEventListener(move, (event) => (pointer = { x: event.clientX, y: event.clientY }));
  document.documentElement.addEventListener("pointerleave", () => (pointer = null));
  document.addEventListener("visibilitychange", tick);
  setInterval(tick, every);
}
