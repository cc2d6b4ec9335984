// The page's data, and what the reader has chosen to see. The choices are kept in the address, so that a
// reload, the back button and a copied link all give the same view.

export const byId = (id) => document.getElementById(id);

// Each choice is a string. A control with a `name` sets the choice of that name: a checkbox "on" or "".
export const view = {};

let defaultView, drawView;

// The data from page.py, which packs it if it is large.
export async function readData() {
  const { textContent, type } = byId("data");
  if (type === "application/json") return JSON.parse(textContent);
  const packed = atob(textContent);
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = packed.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Calls `draw` now, and after each change of the view. `defaults` lists all the choices.
export function start(defaults, draw) {
  [defaultView, drawView] = [defaults, draw];
  addEventListener("input", ({ target: { name, type, checked, value } }) => {
    if (name in view) change({ [name]: type === "checkbox" && !checked ? "" : value });
  });
  addEventListener("popstate", followAddress);
  // The browser cannot restore the place itself where the lines are drawn after the page has loaded.
  addEventListener("scrollend", () => history.replaceState({ top: scrollY }, ""));
  followAddress();
  if (history.state) scrollTo(0, history.state.top);
}

// Any other change goes back to the first page. The back button undoes one that is a `step`.
export function change(choices, step = false) {
  Object.assign(view, { page: "1" }, choices);
  show();
  const chosen = Object.entries(view).filter(([name, value]) => value !== defaultView[name]);
  history[step ? "pushState" : "replaceState"]({ top: scrollY }, "", `#${new URLSearchParams(chosen)}`);
}

function followAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(defaultView)) view[name] = given.get(name) ?? value;
  // The address may be that of an earlier report, with other systems or metrics.
  for (const { name, options } of document.querySelectorAll("select[name]:not(.filter)")) {
    if (![...options].some(({ value }) => value === view[name])) view[name] = defaultView[name];
  }
  show();
}

function show() {
  for (const control of document.querySelectorAll("input[name], select[name]")) {
    if (["checkbox", "radio"].includes(control.type)) control.checked = view[control.name] === control.value;
    else if (control.value !== view[control.name]) control.value = view[control.name];
  }
  drawView();
}
