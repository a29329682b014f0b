"use strict";

// Filters and sorts the listing. Without scripts the page still shows every row.
function enliven(table) {
  const filter = document.getElementById("filter");
  const rows = Array.from(table.tBodies[0].rows, (element) => {
    const cells = Array.from(element.cells, (cell) => cell.textContent);
    return { element, cells, text: cells.join("\n").toLowerCase() };
  });

  function show() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matching = rows.filter((row) => words.every((word) => row.text.includes(word)));
    table.tBodies[0].replaceChildren(...matching.map((row) => row.element));
    document.getElementById("shown").value = `${matching.length} of ${rows.length} rows`;
  }

  function sortBy(heading) {
    const descending = heading.getAttribute("aria-sort") === "ascending";
    const numeric = heading.classList.contains("n");
    const text = (row) => row.cells[heading.cellIndex];
    const number = (row) => Number(text(row).replaceAll(",", ""));
    const order = (a, b) => (numeric ? number(a) - number(b) : text(a).localeCompare(text(b)));
    rows.sort((a, b) => (descending ? order(b, a) : order(a, b)));
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    show();
  }

  for (const heading of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(heading));
    heading.append(button);
  }
  filter.addEventListener("input", show);
  show();
}

document.querySelectorAll("#listing").forEach(enliven);
