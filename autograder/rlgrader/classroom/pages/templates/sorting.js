"use strict";
// A cell sorts by its `data-value` if it has one, and else by its text. Cells with no value go last.
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

for (const heading of document.querySelectorAll("table.sortable th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.onclick = () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const keyed = [...body.rows].map((row) => {
      const cell = row.cells[heading.cellIndex];
      return { row, value: cell.dataset.value ?? cell.textContent.trim(), isNumber: "value" in cell.dataset };
    });
    const order = (a, b) => (a.isNumber ? a.value - b.value : collator.compare(a.value, b.value));
    keyed.sort((a, b) => !a.value - !b.value || sign * order(a, b));
    body.append(...keyed.map(({ row }) => row));
  };
}
