"use strict";
const [search, datatype, operand, changed, count, matrix, details, title, sheet] =
  "search datatype operand changed count matrix details title sheet"
    .split(" ")
    .map((id) => document.getElementById(id));
const rows = [...matrix.tBodies[0].rows];
const shownRows = () => rows.filter((row) => !row.hidden);

// The table is one stop for Tab, and the arrows move within it.
let stop = null;
function makeStop(button) {
  if (stop) stop.tabIndex = -1;
  stop = button;
  if (stop) stop.tabIndex = 0;
}

function filter() {
  const wanted = search.value.toLowerCase().replace(/[_\s]/g, "").replace(/^qnnop/, "");
  for (const row of rows) {
    let fits = false;
    for (const cell of row.querySelectorAll("td")) {
      const has = !datatype.value || cell.dataset[operand.value].split(" ").includes(datatype.value);
      cell.classList.toggle("other", !has);
      fits ||= has;
    }
    const unchanged = changed.checked && !("changed" in row.dataset);
    row.hidden = !fits || unchanged || !row.dataset.words.includes(wanted);
  }
  const shown = shownRows();
  count.value = shown.length < rows.length ? `${shown.length} of ${rows.length} ops` : `${rows.length} ops`;
  makeStop(shown[0]?.querySelector("button"));
}

function openSheet(button) {
  const op = button.closest("tr").dataset.op;
  title.textContent = op;
  sheet.replaceChildren(document.getElementById(`op-${op}`).content.cloneNode(true));
  button.focus();
  details.showModal();
  // The backend that was asked for comes first.
  sheet.prepend(sheet.querySelector(`[data-page="${button.dataset.page}"]`));
  sheet.scrollTop = 0;
}

function move(event) {
  const cell = event.target.closest("th, td");
  const shown = shownRows();
  const [y, x] = [shown.indexOf(cell.parentElement), cell.cellIndex];
  const last = shown.length - 1;
  const to = {
    ArrowUp: [y - 1, x],
    ArrowDown: [y + 1, x],
    ArrowLeft: [y, x - 1],
    ArrowRight: [y, x + 1],
    PageUp: [Math.max(y - 10, 0), x],
    PageDown: [Math.min(y + 10, last), x],
    Home: [0, x],
    End: [last, x],
  }[event.key];
  if (!to || event.altKey || event.metaKey) return;
  event.preventDefault();
  shown[to[0]]?.cells[to[1]]?.querySelector("button").focus();
}

document.querySelector(".filters").addEventListener("input", filter);
search.addEventListener("keydown", (event) => {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  stop?.focus();
});
matrix.addEventListener("keydown", move);
matrix.addEventListener("focusin", (event) => makeStop(event.target));
matrix.addEventListener("click", (event) => {
  const button = event.target.closest("th, td")?.querySelector("button");
  if (button) openSheet(button);
});
details.addEventListener("click", (event) => event.target === details && details.close());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || details.open || event.target === search) return;
  event.preventDefault();
  search.focus();
  search.select();
});
filter();
