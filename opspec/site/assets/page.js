// Any page but the catalogue: its listings, its tables, its table of contents, and the target of its address.
"use strict";

(() => {
  for (const listing of all("pre")) {
    const button = element("button", "copy", ...inBoth("复制", "Copy"));
    button.addEventListener("click", () => copy(listing.textContent, button));
    const holder = element("div", "listing", button);
    listing.replaceWith(holder);
    holder.append(listing);
  }

  // A table that is too wide first breaks its long words. If that is not enough, it scrolls in a box of its own,
  // which is no taller than the screen so that its head can stick.
  function fit(boxes) {
    const tooWide = (box) => box.querySelector("table").offsetWidth > box.clientWidth + 2;
    for (const box of boxes) box.classList.remove("tight", "scrolls");
    const wide = boxes.filter(tooWide);
    for (const box of wide) box.classList.add("tight");
    for (const box of wide.filter(tooWide)) box.classList.replace("tight", "scrolls");
  }

  const boxes = all(".scroll");
  const widths = new Map();
  const observer = new ResizeObserver((changes) => {
    const changed = changes.map(({ target }) => target).filter((box) => widths.get(box) !== box.offsetWidth);
    for (const box of changed) widths.set(box, box.offsetWidth);
    if (changed.length) requestAnimationFrame(() => fit(changed));
  });
  for (const box of boxes) observer.observe(box);

  function followProduct() {
    for (const cell of all("[data-columns]")) cell.colSpan = cell.dataset.columns.split("|").filter(product.covers).length;
    for (const link of all("a[data-keeps-product]")) {
      const url = new URL(link.href);
      if (product.current()) url.searchParams.set("product", product.current());
      else url.searchParams.delete("product");
      link.href = url;
    }
    fit(boxes);
  }
  followProduct();
  document.addEventListener("productchange", followProduct);

  // On a narrow screen the contents are a menu, which stays at the top.
  const side = document.querySelector(".side details");
  const narrow = matchMedia("(max-width: 900px)");
  if (side) {
    const fold = () => (side.open = !narrow.matches);
    fold();
    narrow.addEventListener("change", fold);
    side.addEventListener("click", (event) => event.target.closest("a") && fold());
  }

  function fragmentOf(hash) {
    try {
      return decodeURIComponent(hash.slice(1));
    } catch {
      return hash.slice(1);
    }
  }

  const sections = all(".toc a").map((link) => ({ link, heading: document.getElementById(fragmentOf(link.hash)) }));
  addEventListener("scroll", () => {
    const current = sections.findLast(({ heading }) => heading?.offsetParent && heading.getBoundingClientRect().top < 120);
    for (const section of sections) section.link.classList.toggle("current", section === current);
  }, { passive: true });

  // A heading's id is its title in lower case, without punctuation. A rule of a later API has that API's name before it.
  function targetOf(fragment) {
    const slug = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, "").replaceAll(" ", "-");
    const nameOf = (each) => each.id || each.name;
    const named = all("main [id], main a[name]");
    return (
      named.find((each) => each.id === fragment || each.name === fragment) ??
      named.find((each) => slug(nameOf(each)) === slug(fragment)) ??
      named.find((each) => each.id.endsWith(`.${fragment}`))
    );
  }

  function isForOtherProducts(target) {
    const scoped = target?.closest("[data-for]");
    return Boolean(scoped) && (!product.covers(scoped.dataset.for) || isForOtherProducts(scoped.parentElement));
  }

  // Shows the target of the address, whatever hides it. `card.js` answers the event by opening its tab.
  function reveal() {
    document.querySelector(".target")?.classList.remove("target");
    const fragment = fragmentOf(location.hash);
    const target = fragment && targetOf(fragment);
    if (/^[\w.~]+-(\w+-)?[0-9a-f]{6}$/.test(fragment) && !target) {
      notify(`本页已没有约束 ${fragment}。`, `This page no longer has the constraint ${fragment}.`);
    }
    if (!target) return;
    if (isForOtherProducts(target)) {
      address.replace({ product: "" });
      product.show("");
      notify("链接指向其他产品的内容，现显示全部产品。", "The link is to a part for other products, so all products are shown.");
    }
    target.dispatchEvent(new Event("reveal", { bubbles: true }));
    for (let box = target.closest("details"); box; box = box.parentElement.closest("details")) box.open = true;
    fit(boxes);
    target.classList.add("target");
    target.scrollIntoView();
  }

  reveal();
  addEventListener("hashchange", reveal);
  document.addEventListener("click", (event) => {
    if (event.target.closest("a:not(.link)")?.href === location.href) reveal(); // No `hashchange` follows.
  });
})();
