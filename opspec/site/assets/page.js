// An operator's page: the tabs of its cards, the marks beside its constraints, and its table of contents.
"use strict";

(() => {
  function selectTab(tab) {
    const card = tab.closest(".card");
    const panels = card.querySelectorAll("[role=tabpanel]");
    card.querySelectorAll("[role=tab]").forEach((other, index) => {
      other.setAttribute("aria-selected", other === tab);
      other.tabIndex = other === tab ? 0 : -1;
      panels[index].hidden = other !== tab;
    });
  }

  for (const list of document.querySelectorAll("[role=tablist]")) {
    const tabs = [...list.children];
    selectTab(tabs[0]);
    for (const tab of tabs) tab.addEventListener("click", () => selectTab(tab));
    list.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      const tab = tabs.at((tabs.indexOf(event.target) + step) % tabs.length);
      selectTab(tab);
      tab.focus();
    });
  }

  // A mark opens beside itself the entries that the card has for its sentence.
  const popup = Object.assign(document.createElement("ul"), { className: "rules popup" });
  let openMark = null;

  function closePopup() {
    popup.remove();
    openMark?.setAttribute("aria-expanded", false);
    openMark = null;
  }

  function openPopup(mark) {
    const ids = mark.dataset.rules.split(" ");
    popup.replaceChildren(...ids.map((id) => document.getElementById(id).cloneNode(true)));
    for (const entry of popup.children) entry.removeAttribute("id");
    mark.after(popup);
    mark.setAttribute("aria-expanded", true);
    openMark = mark;
    placePopup();
  }

  // It follows its mark, since a scroll event can arrive after the click that opened it.
  function placePopup() {
    const box = openMark.getBoundingClientRect();
    if (box.bottom < 0 || box.top > innerHeight) return closePopup();
    const below = box.bottom + popup.offsetHeight + 16 < innerHeight;
    popup.style.left = `${Math.max(8, Math.min(box.left - 24, innerWidth - popup.offsetWidth - 24))}px`;
    popup.style.top = `${below ? box.bottom + 6 : Math.max(8, box.top - popup.offsetHeight - 6)}px`;
  }

  document.addEventListener("click", (event) => {
    if (popup.contains(event.target)) return;
    const mark = event.target.closest(".mark");
    const wasOpen = mark === openMark;
    closePopup();
    if (mark && !wasOpen) openPopup(mark);
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && closePopup());
  document.addEventListener("scroll", () => openMark && placePopup(), { capture: true });

  const side = document.querySelector(".side details");
  const narrow = matchMedia("(max-width: 900px)");
  if (side) {
    side.open = !narrow.matches;
    narrow.addEventListener("change", () => (side.open = !narrow.matches));
  }

  const sections = [...document.querySelectorAll(".toc a")].map((link) => ({
    link,
    heading: document.getElementById(decodeURIComponent(link.hash.slice(1))),
  }));
  addEventListener("scroll", () => {
    const current = sections.findLast(({ heading }) => heading?.offsetParent && heading.getBoundingClientRect().top < 120);
    for (const section of sections) section.link.classList.toggle("current", section === current);
  }, { passive: true });
})();
