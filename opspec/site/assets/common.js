// What the other scripts share.
"use strict";

const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Interface text. The style sheet shows one language.
const inBoth = (zh, en) => [element("x-zh", "", zh), element("x-en", "", en)];

// Where markup cannot go, `preferences.js` copies the chosen language into `attribute`, or else into the text.
function labelled(target, zh, en, attribute = "") {
  Object.assign(target.dataset, { label: attribute, zh, en });
  showLabel(target);
  return target;
}

function showLabel(target) {
  const text = target.dataset[document.documentElement.lang === "en" ? "en" : "zh"];
  if (target.dataset.label) target.setAttribute(target.dataset.label, text);
  else target.textContent = text;
}

// Text as filters compare it: full-width forms, letter case and underscores make no difference.
const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll("_", "");

// While an input method composes a Chinese word, the box holds its Latin spelling.
function onTyped(input, listener) {
  input.addEventListener("input", (event) => event.isComposing || listener());
  input.addEventListener("compositionend", () => listener());
}

// A message about the address, or none.
function notify(...words) {
  document.getElementById("os-notice")?.remove();
  if (!words.length) return;
  const notice = Object.assign(element("p", "notice", ...inBoth(...words)), { id: "os-notice" });
  notice.setAttribute("role", "alert");
  document.getElementById("os-main").prepend(notice);
}

const address = {
  get: (name) => new URLSearchParams(location.search).get(name),

  // The address with some fields changed. Null removes one.
  with(fields, hash = location.hash) {
    const url = new URL(location.href);
    for (const [name, value] of Object.entries(fields)) {
      url.searchParams.delete(name);
      if (value !== null) url.searchParams.append(name, value);
    }
    url.hash = hash;
    return url.href;
  },

  replace: (fields, hash) => history.replaceState(history.state, "", address.with(fields, hash)),
};

// A page that is served over plain HTTP has no `navigator.clipboard`.
async function copy(text, control) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const holder = Object.assign(element("textarea", "hint"), { value: text });
    control.after(holder);
    holder.select();
    const copied = document.execCommand("copy");
    holder.remove();
    control.focus();
    if (!copied) return;
  }
  control.classList.add("copied");
  setTimeout(() => control.classList.remove("copied"), 1500);
}
