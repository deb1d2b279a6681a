// Full-text search over the index that `opspec/site/search.py` writes and describes.
"use strict";

// Finds operators and APIs by name. Each of `names` is [name, page, whether it is experimental].
const nameSearch = (() => {
  const MOST_GUESSES = 8;
  const API = /(?:aclnn|\bnpu_)[a-z]\w*/gi;
  const squeezed = (text) => folded(text).replace(/[^a-z0-9]/g, "");
  const apisIn = (query) => query.normalize("NFKC").match(API) ?? [];

  // What `aclnnAddRmsNormGetWorkspaceSize`, `npu_add_rms_norm` and `AddRmsNorm` share.
  const stemOf = (text) => squeezed(text).replace(/^(aclnn|npu)(?=.)|(?<=.)getworkspacesize$/g, "");

  // The APIs that a query names, or else all of it as one name.
  function wantedIn(query) {
    const apis = apisIn(query);
    const wanted = apis.length ? apis : /[\u3400-\u9fff]/.test(query) ? [] : [query];
    return [...new Set(wanted)].filter(stemOf).slice(0, MOST_GUESSES);
  }

  // The pages of the names that `rank` gives a list of numbers, ordered by those.
  function ranked(names, rank) {
    const found = names.map(([name, page, experimental]) => ({ page, key: rank(name, experimental) }));
    const compare = (one, other) => one.key.map((part, at) => part - other.key[at]).find(Boolean) ?? 0;
    return found.filter(({ key }) => key).sort(compare).map(({ page }) => page);
  }

  function hasAtAHump(name, stem) {
    const humps = name.split(/_|(?=[A-Z])/);
    return humps.some((_, at) => squeezed(humps.slice(at).join("")).startsWith(stem));
  }

  // The name itself, then longer names that hold it. Released operators come first, unless only a copy has that very API.
  function matching(names, query) {
    const wanted = wantedIn(query).map((text) => ({ whole: squeezed(text), stem: stemOf(text) }));
    return ranked(names, (name, experimental) => {
      const own = stemOf(name);
      const same = wanted.findIndex(({ stem }) => stem === own);
      if (same >= 0) {
        const { whole } = wanted[same];
        const differs = !(whole.startsWith("aclnn") ? name.startsWith("aclnn") : whole === squeezed(name));
        return [0, same, whole.startsWith("aclnn") && differs, experimental, differs];
      }
      const inside = wanted.find(({ stem }) => stem.length > 2 && own.includes(stem) && hasAtAHump(name, stem));
      return inside && [1, experimental, !own.startsWith(inside.stem), own.length, name.length];
    });
  }

  // How many letters must be added, dropped, changed or swapped with a neighbour.
  function distance(one, other) {
    let [older, old] = [[], Array.from({ length: other.length + 1 }, (_, at) => at)];
    for (let i = 1; i <= one.length; i++) {
      const row = [i];
      for (let j = 1; j <= other.length; j++) {
        const swapped = one[i - 1] === other[j - 2] && one[i - 2] === other[j - 1] && i > 1 ? older[j - 2] + 1 : Infinity;
        row[j] = Math.min(old[j] + 1, row[j - 1] + 1, old[j - 1] + (one[i - 1] !== other[j - 1]), swapped);
      }
      [older, old] = [old, row];
    }
    return old[other.length];
  }

  function nearest(names, query) {
    const isApi = apisIn(query).length > 0;
    const words = isApi ? [] : (query.normalize("NFKC").match(/\w{4,}/g) ?? []).slice(0, MOST_GUESSES);
    const stems = [...wantedIn(query), ...words].map(stemOf).filter((stem) => stem.length > 2);
    const furthest = isApi ? 0.5 : 0.3; // As a share of the letters.
    return ranked(names, (name, experimental) => {
      const own = stemOf(name);
      const near = stems.filter((stem) => Math.abs(stem.length - own.length) <= furthest * stem.length);
      const share = Math.min(...near.map((stem) => distance(stem, own) / stem.length));
      return share <= furthest && [share, experimental, isApi !== name.startsWith("aclnn")];
    }).slice(0, MOST_GUESSES);
  }

  return { matching, nearest, namesAnApi: (query) => apisIn(query).length > 0 };
})();

(() => {
  const { base, shards } = document.documentElement.dataset;
  const input = document.getElementById("os-query");
  const results = document.getElementById("os-results");
  const PAGE_SIZE = 10;
  const MOST_PHRASES = 8; // More, around an API's name, are a pasted log, which no page holds.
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
  const phrasesOf = (query) => folded(query).match(/[\u3400-\u9fff]+|[a-z0-9]+/g) ?? [];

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
      for (let index = 0, page = 0; index < postings.length; index += 2) {
        page += postings[index];
        scores.set(page, Math.max(scores.get(page) ?? 0, postings[index + 1] * share));
      }
    }
    const rarity = Math.log(1 + pages / (scores.size || 1));
    return new Map([...scores].map(([page, score]) => [page, score * rarity]));
  }

  async function pagesByText(phrases, factors) {
    const scores = await Promise.all([...new Set(phrases.flatMap(termsOf))].map(scoresOf));
    const total = (page) => scores.reduce((sum, each) => sum + each.get(page), 0) * (factors[page] ?? 1);
    return [...scores[0].keys()]
      .filter((page) => scores.every((each) => each.has(page)))
      .sort((one, other) => total(other) - total(one) || one - other);
  }

  // Names come before text. Only if neither has the query do the nearest names stand in.
  async function rankedPages(query, phrases) {
    const { names, factors } = await load("names");
    const named = nameSearch.matching(names, query);
    const isLog = nameSearch.namesAnApi(query) && phrases.length > MOST_PHRASES;
    const pages = [...new Set([...named, ...(isLog ? [] : await pagesByText(phrases, factors))])];
    return pages.length ? { pages } : { pages: [...new Set(nameSearch.nearest(names, query))], guessed: true };
  }

  // The summary, and a passage only where the page is found for words that its title and summary lack.
  function hit({ url, title, summary, text, experimental }, phrases) {
    const spelt = phrases.map((phrase) => (isLatin(phrase) ? [...phrase].join("_?") : phrase));
    const pattern = new RegExp(`(${spelt.join("|")})`, "i");
    const marked = (words) => words.split(pattern).map((part, index) => (index % 2 ? element("mark", "", part) : part));
    const found = pattern.test(`${title} ${summary}`) ? -1 : text.search(pattern);
    const start = Math.max(0, found - 24);
    const passage = found >= 0 || !summary ? (start ? "…" : "") + text.slice(start, start + 140) : "";
    const folder = decodeURIComponent(url).replace(/^(\.\.\/)+|[^/]*$/g, "");
    const tags = experimental ? [element("i", "tag", ...inBoth("实验性", "experimental"))] : [];
    const link = element(
      "a",
      "hit",
      element("div", "", element("b", "", ...marked(title)), " ", ...tags, " ", element("small", "", folder)),
      ...[summary, passage].filter(Boolean).map((words) => element("span", "", ...marked(words))),
    );
    link.href = base + url;
    return link;
  }

  async function hits(pages, phrases) {
    const shown = await Promise.all(pages.slice(0, PAGE_SIZE).map((page) => load(`page-${page}`)));
    const links = shown.map((page) => hit(page, phrases));
    return pages.length > PAGE_SIZE ? [...links, moreButton(pages.slice(PAGE_SIZE), phrases)] : links;
  }

  function moreButton(pages, phrases) {
    const more = element("button", "hit more", ...inBoth("更多", "More"));
    more.addEventListener("click", async () => {
      try {
        const next = await hits(pages, phrases);
        more.replaceWith(...next);
        next[0].focus();
      } catch {
        more.replaceChildren(...inBoth("加载失败，点击重试", "Could not load more; try again"));
      }
    });
    return more;
  }

  function status(zh, en) {
    const line = element("p", "status", ...inBoth(zh, en));
    line.setAttribute("role", "status");
    return line;
  }

  async function answer(query, phrases) {
    try {
      const { pages, guessed } = await rankedPages(query, phrases);
      const count = pages.length;
      const heading = guessed && count
        ? status("没有页面包含这些词。最接近的名称：", "No page holds these words. The nearest names:")
        : status(`${count} 个页面`, `${count} ${count === 1 ? "page" : "pages"}`);
      return [heading, ...(await hits(pages, phrases))];
    } catch {
      return [status("无法加载搜索索引", "The search index could not be loaded")];
    }
  }

  async function search() {
    const query = input.value;
    const phrases = phrasesOf(query);
    const found = phrases.length ? await answer(query, phrases) : [];
    if (input.value !== query) return; // A later query has overtaken this one.
    results.replaceChildren(...found);
    results.hidden = !found.length;
    results.scrollTop = 0;
  }

  function navigate(event) {
    if (event.isComposing || event.keyCode === 229) return; // Safari ends the composition before its last key arrives.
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

  onTyped(input, search);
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
