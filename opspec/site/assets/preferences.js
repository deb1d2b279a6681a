// Language, theme and product: chosen in the header and remembered between pages.
// This runs before the page is drawn, so that nothing flashes in the wrong state.
"use strict";

const preferences = (() => {
  const root = document.documentElement;
  const productStyle = document.head.appendChild(document.createElement("style"));
  const all = (selector) => document.querySelectorAll(selector);

  // A browser may refuse storage; the choice then lasts for this page.
  function recall(name) {
    try {
      return localStorage.getItem(`opspec-${name}`);
    } catch {
      return null;
    }
  }

  function remember(name, value) {
    try {
      localStorage.setItem(`opspec-${name}`, value);
    } catch {}
  }

  function showLanguage(language) {
    root.lang = language === "zh" ? "zh-CN" : "en";
    for (const element of all("[data-label]")) {
      const text = element.dataset[language === "zh" ? "zh" : "en"];
      if (element.dataset.label) element.setAttribute(element.dataset.label, text);
      else element.textContent = text;
    }
  }

  function showProduct(id) {
    const listed = `~="${CSS.escape(id)}"`;
    root.dataset.product = id;
    productStyle.textContent = id
      ? `[data-for]:not([data-for${listed}]) {display: none !important} [data-only${listed}] {display: block !important}`
      : "";
    for (const select of all("[data-product-select]")) select.value = id;
  }

  function chooseProduct(id) {
    remember("product", id);
    showProduct(id);
    document.dispatchEvent(new Event("productchange"));
  }

  // Another site on the same host may have stored a product that this one does not know.
  function restoreProduct() {
    const id = recall("product") ?? "";
    showProduct([...all("[data-product-select] option")].some((option) => option.value === id) ? id : "");
  }

  function toggleLanguage() {
    const language = root.lang === "en" ? "zh" : "en";
    remember("language", language);
    showLanguage(language);
  }

  function toggleTheme() {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
    remember("theme", root.dataset.theme);
  }

  const language = recall("language") ?? navigator.language.slice(0, 2);
  root.dataset.theme = recall("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  showLanguage(language);
  showProduct(recall("product") ?? "");

  // Deferred scripts run after this event, and so see the restored product.
  document.addEventListener("readystatechange", () => {
    showLanguage(language);
    restoreProduct();
    document.getElementById("os-language").addEventListener("click", toggleLanguage);
    document.getElementById("os-theme").addEventListener("click", toggleTheme);
    for (const select of all("[data-product-select]")) {
      select.addEventListener("change", () => chooseProduct(select.value));
    }
  }, { once: true });
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    restoreProduct();
    document.dispatchEvent(new Event("productchange"));
  });

  return { chooseProduct };
})();
