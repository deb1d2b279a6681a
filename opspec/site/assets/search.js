// Full-text search over the index that `opspec/site/search.py` writes and describes.
"use strict";

(() => {
  const { base, shards } = document.documentElement.dataset;
  const input = document.getElementById("os-query");
  const results = document.getElementById("os-results");
  const PAGE_SIZE = 10;
  const PREFIX_SHARE = 0.3; // What a term is worth if the query only starts it.

  const files = new Map();
  const arrived = new Map();
  window.opspecSearchData = (name, data) => arrived.set(name, data);

  function load(name) {
    if (!files.has(name)) {
      files.set(name, new Promise((resolve, reject) => {
        const script = document.createElement("script");
        script.src = `${base}opspec-site/search/${name}.js`;
        script.onload = () => resolve(arrived.get(name));
        script.onerror = () => {
          files.delete(name);
          reject(new Error(`cannot load ${script.src}`));
        };
        document.head.append(script);
      }));
    }
    return files.get(name);
  }

  const isLatin = (text) => text < "\u0080";
  const phrasesOf = (query) =>
    query.normalize("NFKC").toLowerCase().replaceAll("_", "").match(/[\u3400-\u9fff]+|[a-z0-9]+/g) ?? [];

  function termsOf(phrase) {
    if (isLatin(phrase) || phrase.length === 1) return [phrase];
    return Array.from({ length: phrase.length - 1 }, (_, index) => phrase.slice(index, index + 2));
  }

  // Page -> score, for the pages that hold the term or a longer one that starts with it.
  async function scoresOf(wanted) {
    const first = wanted.charCodeAt(0);
    const key = isLatin(wanted) && wanted.length > 1 ? first * 131 + wanted.charCodeAt(1) : first;
    const { pages, terms } = await load(`terms-${key % shards}`);
    const scores = new Map();
    for (const [term, postings] of terms) {
      if (!term.startsWith(wanted)) continue;
      const share = term === wanted ? 1 : PREFIX_SHARE;
      for (let index = 0; index < postings.length; index += 2) {
        const page = postings[index];
        scores.set(page, Math.max(scores.get(page) ?? 0, postings[index + 1] * share));
      }
    }
    const rarity = Math.log(1 + pages / (scores.size || 1));
    return new Map([...scores].map(([page, score]) => [page, score * rarity]));
  }

  async function rankedPages(phrases) {
    const scores = await Promise.all([...new Set(phrases.flatMap(termsOf))].map(scoresOf));
    const total = (page) => scores.reduce((sum, each) => sum + each.get(page), 0);
    return [...scores[0].keys()]
      .filter((page) => scores.every((each) => each.has(page)))
      .sort((one, other) => total(other) - total(one) || one - other);
  }

  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  const inBoth = (zh, en) => [element("x-zh", "", zh), element("x-en", "", en)];

  function hit({ url, title, text }, phrases) {
    const spelt = phrases.map((phrase) => (isLatin(phrase) ? [...phrase].join("_?") : phrase));
    const pattern = new RegExp(`(${spelt.join("|")})`, "i");
    const marked = (words) => words.split(pattern).map((part, index) => (index % 2 ? element("mark", "", part) : part));
    const start = Math.max(0, text.search(pattern) - 24);
    const excerpt = (start ? "…" : "") + text.slice(start, start + 140);
    const folder = decodeURIComponent(url).replace(/^(\.\.\/)+|[^/]*$/g, "");
    const link = element(
      "a",
      "hit",
      element("div", "", element("b", "", ...marked(title)), element("small", "", folder)),
      element("span", "", ...marked(excerpt)),
    );
    link.href = base + url;
    return link;
  }

  async function hits(pages, phrases) {
    const shown = await Promise.all(pages.slice(0, PAGE_SIZE).map((page) => load(`page-${page}`)));
    const links = shown.map((page) => hit(page, phrases));
    if (pages.length <= PAGE_SIZE) return links;
    const more = element("button", "hit more", ...inBoth("更多", "More"));
    more.addEventListener("click", async () => {
      const next = await hits(pages.slice(PAGE_SIZE), phrases);
      more.replaceWith(...next);
      next[0].focus();
    }, { once: true });
    return [...links, more];
  }

  function status(zh, en) {
    const line = element("p", "status", ...inBoth(zh, en));
    line.setAttribute("role", "status");
    return line;
  }

  async function answer(phrases) {
    try {
      const pages = await rankedPages(phrases);
      const count = pages.length;
      return [status(`${count} 个页面`, `${count} ${count === 1 ? "page" : "pages"}`), ...(await hits(pages, phrases))];
    } catch {
      return [status("无法加载搜索索引", "The search index could not be loaded")];
    }
  }

  async function search() {
    const query = input.value;
    const phrases = phrasesOf(query);
    const found = phrases.length ? await answer(phrases) : [];
    if (input.value !== query) return; // A later query has overtaken this one.
    results.replaceChildren(...found);
    results.hidden = !found.length;
    results.scrollTop = 0;
  }

  function navigate(event) {
    if (event.isComposing) return;
    const stops = [input, ...results.querySelectorAll(".hit")];
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) {
      event.preventDefault();
      results.hidden = !results.firstChild;
      stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
    } else if (event.key === "Enter" && event.target === input) {
      search().then(() => results.querySelector(".hit")?.click());
    } else if (event.key === "Escape") {
      input.focus();
      results.hidden = true;
    }
  }

  // While an input method composes a Chinese word, the box holds its Latin spelling.
  input.addEventListener("input", (event) => event.isComposing || search());
  input.addEventListener("compositionend", search);
  input.addEventListener("click", search);
  input.parentElement.addEventListener("keydown", navigate);
  for (const type of ["pointerdown", "focusin"]) {
    document.addEventListener(type, (event) => (results.hidden ||= !input.parentElement.contains(event.target)));
  }
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, textarea")) return;
    event.preventDefault();
    input.focus();
  });
})();
