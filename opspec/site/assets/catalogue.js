// Filters the catalogue. The address holds the whole filter, so Back undoes it and a shared address shows the same list.
"use strict";

(() => {
  const form = document.getElementById("os-filter");
  const { name, category, product: productField, dtype, doubted } = form.elements;
  const selects = [category, productField, dtype];
  const SEEN = "seen"; // Marks a step of the history whose address is complete.
  let typing = false;

  const operators = [...document.getElementById("os-catalogue").tBodies].map((body) => ({
    body,
    rows: [...body.rows].map((row) => ({
      row,
      words: folded(`${all("a, small", row).map((part) => part.textContent).join(" ")} ${body.dataset.folder}`),
      // The main input's dtypes by supported product, as `Row.dtypes` gives them. One in doubt ends in "?".
      dtypes: JSON.parse(row.dataset.dtypes),
      cell: row.querySelector(".dtypes span"),
    })),
  }));

  function filter() {
    const words = folded(name.value).split(/\s+/);
    let [count, inDoubt] = [0, 0];
    for (const { body, rows } of operators) {
      const before = count;
      const inCategory = !category.value || body.dataset.category === category.value;
      for (const { row, words: text, dtypes, cell } of rows) {
        const taken = dtypes[productField.value] === 0 ? dtypes[""] : dtypes[productField.value];
        const fits = inCategory && typeof taken === "string" && words.every((word) => text.includes(word));
        const takes = (spelling) => fits && taken.split(" ").includes(spelling);
        const isDoubted = Boolean(dtype.value) && takes(`${dtype.value}?`);
        inDoubt += isDoubted;
        row.hidden = !(dtype.value ? takes(dtype.value) || (isDoubted && doubted.checked) : fits);
        if (row.hidden) continue;
        count += 1;
        if (cell.textContent !== taken) cell.textContent = taken;
      }
      body.hidden = count === before;
    }
    document.getElementById("os-count").textContent = count.toLocaleString("en");
    document.getElementById("os-none").hidden = count > 0;
    document.getElementById("os-by-dtype").hidden = !dtype.value;
    document.getElementById("os-doubted").hidden = !inDoubt;
    document.querySelector("#os-doubted b").textContent = inDoubt;
  }

  // A value that the site does not know stays in its field, where it matches nothing. Gives that value.
  function select(field, value) {
    field.querySelector(".unknown")?.remove();
    const option = [...field.options].find((each) => folded(each.value) === folded(value.trim()));
    (option ?? field.appendChild(Object.assign(element("option", "unknown", value), { value }))).selected = true;
    return option ? [] : [`${field.name}=${value}`];
  }

  function followAddress() {
    const typed = address.get("name") ?? "";
    if (name.value !== typed) name.value = typed;
    doubted.checked = Boolean(address.get("doubted"));
    const unknown = selects.flatMap((field) => select(field, address.get(field.name) ?? "")).join(", ");
    if (unknown) notify(`本站没有地址中的 ${unknown}。`, `The address asks for ${unknown}, which this site does not have.`);
    else notify();
    filter();
  }

  function rememberProduct() {
    if (!productField.querySelector(".unknown")) product.remember(productField.value);
  }

  // Each choice is a step of the history, and so is a run of typing.
  function record(isTyped = false) {
    const fields = Object.fromEntries([name, ...selects].map((field) => [field.name, field.value || null]));
    const url = address.with({ ...fields, doubted: doubted.checked ? "1" : null });
    if (url === location.href) return;
    history[isTyped && typing ? "replaceState" : "pushState"](SEEN, "", url);
    typing = isTyped;
    followAddress();
    rememberProduct();
  }

  // Only a plain visit starts from the remembered product.
  const isPlain = !location.search && history.state !== SEEN;
  history.replaceState(SEEN, "", address.with(isPlain ? { product: product.remembered() || null } : {}));
  followAddress();
  if (productField.value) rememberProduct();

  onTyped(name, () => record(true));
  name.addEventListener("blur", () => (typing = false));
  for (const field of [...selects, doubted]) field.addEventListener("change", () => record());
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => setTimeout(record));
  addEventListener("pageshow", followAddress); // By then the browser has put back what it recalls of the form.
  addEventListener("popstate", () => {
    typing = false;
    followAddress();
    rememberProduct();
  });
})();
