// The cards of an operator's page: their tabs, their lists of constraints, and the marks that lead there from the text.
"use strict";

(() => {
  const STATES = {
    checked: ["已校验", "checked"],
    refuted: ["已被推翻", "refuted"],
    duty: ["未校验", "not checked"],
    unread: ["未校验", "not checked"],
  };
  const SHOWN = {
    "": ["全部约束", "All constraints"],
    checked: ["已校验", "Checked"],
    unread: ["未能读成规则", "Not read as a rule"],
    duty: ["由调用者保证", "Left to the caller"],
    refuted: ["已被推翻", "Refuted"],
  };
  const stateOf = (entry) => Object.keys(STATES).find((state) => entry.classList.contains(state));
  const applies = (entry) => product.covers(entry.dataset.for);
  const byIds = (ids) => (ids ? ids.split(" ").map((id) => document.getElementById(id)) : []);

  // The address keeps the tab: as `tab` for the first card, and `tab2` and so on for the others.
  function setUpTabs(card, field) {
    const tabs = all("[role=tab]", card);
    const panels = all("[role=tabpanel]", card);

    function show(tab) {
      tabs.forEach((other, index) => {
        other.setAttribute("aria-selected", other === tab);
        other.tabIndex = other === tab ? 0 : -1;
        panels[index].hidden = other !== tab;
      });
    }

    function choose(tab, hash) {
      show(tab);
      address.replace({ [field]: tab === tabs[0] ? null : tab.name }, hash);
    }

    const follow = () => show(tabs.find((tab) => tab.name === address.get(field)) ?? tabs[0]);
    follow();
    addEventListener("popstate", follow);
    tabs.forEach((tab, index) => {
      tab.addEventListener("click", () => choose(tab, ""));
      panels[index].addEventListener("reveal", () => choose(tab));
      tab.addEventListener("keydown", (event) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (!step) return;
        const next = tabs.at((index + step) % tabs.length);
        choose(next, "");
        next.focus();
      });
    });
  }

  // These parts are the same for every entry, so the page does not carry them.
  function complete(entry) {
    const link = labelled(element("a", "link", entry.id), "复制链接", "Copy link", "title");
    link.href = `#${entry.id}`;
    const names = byIds(entry.dataset.uses).map((value) => {
      return Object.assign(element("a", "", value.firstChild.textContent), { href: `#${value.id}` });
    });
    entry.append(element("footer", "", ...all("samp", entry), link, ...names));
    if (stateOf(entry)) entry.prepend(element("b", "", ...inBoth(...STATES[stateOf(entry)])));
  }

  function filterFields(entries) {
    const text = labelled(element("input"), "筛选约束：参数、文字、规则 ID 或返回码", "Filter by parameter, words, rule id or code", "placeholder");
    const state = labelled(element("select"), "状态", "State", "aria-label");
    Object.assign(text, { type: "search", spellcheck: false });
    for (const [value, words] of Object.entries(SHOWN)) {
      if (!value || entries.some((entry) => stateOf(entry) === value)) state.add(labelled(new Option("", value), ...words));
    }
    return [text, state];
  }

  function setUpRules(card) {
    const panel = card.querySelector(".rules");
    const groups = all(".group", panel);
    const entries = all(".group:not(.named) li", panel);
    if (!entries.length) return;
    const [text, state] = filterFields(entries);
    const none = element("p", "empty", ...inBoth("没有符合条件的约束。", "No constraint matches."));
    const wasOpen = groups[0].open;
    const words = new Map();
    all("li", panel).forEach(complete);
    for (const group of groups) group.firstElementChild.append(" ", element("span", "count"));
    panel.prepend(element("div", "filter", text, state));
    panel.append(none);

    // An entry is also found by the headings above it.
    function wordsOf(entry) {
      const headings = [entry.closest(".group").firstElementChild.firstChild, entry.parentElement.previousElementSibling];
      const parts = [...headings, ...all("p, code, samp, .link", entry)];
      if (!words.has(entry)) words.set(entry, folded(parts.map((part) => part?.textContent).join(" ")));
      return words.get(entry);
    }

    function update() {
      const wanted = folded(text.value).split(/\s+/).filter(Boolean);
      for (const entry of all("li", panel)) {
        const inState = !state.value || stateOf(entry) === state.value;
        entry.hidden = !(applies(entry) && inState && wanted.every((word) => wordsOf(entry).includes(word)));
      }
      for (const part of all(".group, section", panel)) part.hidden = !part.querySelector("li:not([hidden])");
      for (const group of groups) group.querySelector(".count").textContent = all("li:not([hidden])", group).length;
      none.hidden = groups.some((group) => !group.hidden);
      const own = entries.filter(applies);
      const checked = own.filter((entry) => stateOf(entry) === "checked");
      card.querySelector("[role=tab] .count").textContent = `${checked.length}/${own.length}`;
    }

    function filter() {
      update();
      for (const group of groups) group.open = wasOpen || Boolean(text.value.trim() || state.value);
    }

    state.value = [...state.options].find((option) => option.value === address.get("show"))?.value ?? "";
    filter();
    onTyped(text, filter);
    state.addEventListener("change", () => {
      address.replace({ show: state.value || null }, "");
      filter();
    });
    document.addEventListener("productchange", update);
    panel.addEventListener("reveal", ({ target }) => {
      if (!target.hidden) return;
      text.value = state.value = "";
      address.replace({ show: null });
      update();
    });
  }

  function setUpExamples(card) {
    const examples = all(".example", card);
    const socs = all(".soc", card).map((span) => ({ span, first: span.textContent }));

    function update() {
      card.querySelector(".no-example").hidden = examples.some(applies);
      for (const { span, first } of socs) span.textContent = product.current() ? JSON.stringify(product.current()) : first;
    }

    update();
    document.addEventListener("productchange", update);
  }

  all(".spec").forEach((card, index) => {
    setUpTabs(card, index ? `tab${index + 1}` : "tab");
    setUpRules(card);
    setUpExamples(card);
    // A phone shows each tick under its dtype's name, in place of the table.
    const heads = all(".matrix thead th", card);
    for (const cell of all(".matrix td[class]", card)) cell.title = heads[cell.cellIndex].textContent;
  });

  // A mark names its constraints, each with the number of its quote if that is from here. Its id is made from a
  // constraint's, so an edit elsewhere keeps it.
  const marks = new Map();
  for (const mark of all(".mark")) {
    const named = mark.dataset.rules.split(" ").map((name) => name.split("*"));
    marks.set(mark, named.map(([id]) => document.getElementById(id)));
    for (const [id, number] of named.filter(([, number]) => number)) {
      const quote = all("q", document.getElementById(id))[number];
      mark.id ||= number === "0" ? `os-at-${id}` : `os-at-${id}-${number}`;
      const link = Object.assign(element("a"), { href: `#${mark.id}` });
      quote.replaceWith(link);
      link.append(quote);
    }
  }

  // It tells the worst state of those constraints that the product has.
  const entriesOf = (mark) => marks.get(mark).filter(applies);

  function colourMarks() {
    for (const mark of marks.keys()) {
      const states = entriesOf(mark).map(stateOf);
      const state = ["refuted", "unread", "duty"].find((each) => states.includes(each)) ?? "checked";
      mark.classList.remove("checked", "refuted", "unchecked");
      mark.classList.add(state === "unread" || state === "duty" ? "unchecked" : state);
      labelled(mark, ...STATES[state], "title");
    }
  }

  // It opens beside itself those entries, each under its scenario, and the named values that they use.
  const popup = element("div", "rules popup");
  let openMark = null;

  function closePopup() {
    popup.remove();
    openMark?.setAttribute("aria-expanded", false);
    openMark = null;
  }

  function copyOf(entry) {
    const clone = Object.assign(entry.cloneNode(true), { hidden: false });
    clone.removeAttribute("id");
    const scenario = entry.closest("section:not(.card)")?.querySelector("h4");
    return element("section", "", ...(scenario ? [scenario.cloneNode(true)] : []), element("ul", "", clone));
  }

  function openPopup(mark) {
    const entries = entriesOf(mark);
    const named = new Set(entries.flatMap((entry) => byIds(entry.dataset.uses)));
    popup.replaceChildren(...[...entries, ...named].map(copyOf));
    document.body.append(popup);
    mark.setAttribute("aria-expanded", true);
    openMark = mark;
    placePopup();
    popup.focus({ preventScroll: true });
  }

  // It follows its mark, since a scroll event can arrive after the click that opened it.
  function placePopup() {
    const box = openMark.getBoundingClientRect();
    if (box.bottom < 0 || box.top > innerHeight) return closePopup();
    const below = box.bottom + popup.offsetHeight + 16 < innerHeight;
    popup.style.left = `${Math.max(8, Math.min(box.left - 24, innerWidth - popup.offsetWidth - 24))}px`;
    popup.style.top = `${below ? box.bottom + 6 : Math.max(8, box.top - popup.offsetHeight - 6)}px`;
  }

  popup.tabIndex = -1;
  colourMarks();
  document.addEventListener("productchange", () => {
    closePopup();
    colourMarks();
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest(".link");
    if (link) {
      event.preventDefault();
      const url = new URL(link.href);
      url.search = product.current() && new URLSearchParams({ product: product.current() });
      copy(url.href, link);
    }
    if (popup.contains(event.target)) return;
    const mark = event.target.closest(".mark");
    const wasOpen = mark === openMark;
    closePopup();
    if (mark && !wasOpen) openPopup(mark);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    openMark?.focus();
    closePopup();
  });
  document.addEventListener("scroll", () => openMark && placePopup(), { capture: true });
})();
