// Filters the catalogue, and keeps the filter in the address.
"use strict";

(() => {
  const form = document.getElementById("os-filter");
  const fields = ["name", "category", "product", "dtype"].map((name) => form.elements.namedItem(name));
  const [nameField, , productField] = fields;
  const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll("_", "");

  const operators = [...document.getElementById("os-catalogue").tBodies].map((body) => ({
    body,
    rows: [...body.rows].map((row) => ({
      row,
      words: folded(`${row.cells[0].textContent} ${body.dataset.folder}`),
      // Input dtypes by supported product; "" stands for any product.
      dtypes: JSON.parse(row.dataset.dtypes),
      cell: row.querySelector(".dtypes"),
    })),
  }));

  function filter() {
    const [name, category, product, dtype] = fields.map((field) => field.value);
    const words = folded(name).split(/\s+/);
    let count = 0;
    for (const { body, rows } of operators) {
      const before = count;
      for (const { row, words: text, dtypes, cell } of rows) {
        const taken = dtypes[product];
        row.hidden = !(
          (!category || body.dataset.category === category) &&
          taken !== undefined &&
          (!dtype || taken.split(" ").includes(dtype)) &&
          words.every((word) => text.includes(word))
        );
        if (row.hidden) continue;
        count += 1;
        if (cell.textContent !== taken) cell.textContent = taken;
      }
      body.hidden = count === before;
    }
    document.getElementById("os-count").textContent = count.toLocaleString("en");
    document.getElementById("os-none").hidden = count > 0;
  }

  function update() {
    filter();
    const query = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
    history.replaceState(null, "", `${query}` ? `?${query}` : location.pathname);
  }

  const asked = new URLSearchParams(location.search);
  for (const field of fields.filter((field) => asked.has(field.name))) {
    field.value = asked.get(field.name);
    if (field !== nameField && field.selectedIndex < 0) field.value = "";
  }
  if (asked.has("product")) preferences.chooseProduct(productField.value);
  update();

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => setTimeout(() => preferences.chooseProduct("")));
  document.addEventListener("productchange", update);
})();
