// Adds arrow keys to the grid, applies a filter at once, keeps two runs ticked, and follows a run in progress.
// Every page works without it.

const cellsIn = (parent) => [...parent.querySelectorAll("a.cell")];

function setTabStop(grid, cell) {
  for (const other of cellsIn(grid)) other.tabIndex = other === cell ? 0 : -1;
}

function prepareGrids() {
  for (const grid of document.querySelectorAll("[data-grid]")) {
    const cells = cellsIn(grid);
    const current = cells.find((cell) => cell === document.activeElement || cell.ariaCurrent);
    setTabStop(grid, current ?? cells.find((cell) => !cell.matches(".dim")));
  }
}

document.addEventListener("keydown", (event) => {
  const cell = event.target.closest("[data-grid] a.cell");
  if (!cell || event.altKey || event.ctrlKey || event.metaKey) return;
  const grid = cell.closest("[data-grid]");
  const rows = [...grid.querySelectorAll("tbody tr, nav > .cells")].map(cellsIn).filter((row) => row.length);
  const y = rows.findIndex((row) => row.includes(cell));
  const x = rows[y].indexOf(cell);
  const moves = {
    ArrowLeft: [y, x - 1],
    ArrowRight: [y, x + 1],
    ArrowUp: [y - 1, x],
    ArrowDown: [y + 1, x],
    Home: [y, 0],
    End: [y, Infinity],
  };
  if (!(event.key in moves)) return;
  event.preventDefault();
  const [down, across] = moves[event.key];
  const next = rows[down]?.[Math.min(across, rows[down].length - 1)];
  if (next) {
    setTabStop(grid, next);
    next.focus();
  }
});

// Arrow keys change a closed list's value one step at a time, so only a pointer's choice submits.
let byPointer = false;
document.addEventListener("pointerdown", () => (byPointer = true));
document.addEventListener("keydown", () => (byPointer = false));
document.addEventListener("change", (event) => {
  if (byPointer && event.target.matches("select") && event.target.form.checkValidity()) event.target.form.requestSubmit();
});
document.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

// The ticks are kept while the list is sorted. A third one replaces the oldest.
function prepareChoice() {
  const form = document.querySelector("form#runs");
  const button = form?.querySelector("button");
  if (!button) return;
  const boxes = [...form.elements.run];
  let chosen = JSON.parse(sessionStorage.chosen ?? "[]").filter((name) => boxes.some((box) => box.value === name));
  const show = () => {
    for (const box of boxes) box.checked = chosen.includes(box.value);
    button.disabled = chosen.length < 2;
    const hints = ["Tick two runs to compare them.", "Tick one more run.", "The earlier run will be the baseline."];
    document.getElementById("chosen").textContent = hints[chosen.length];
    sessionStorage.chosen = JSON.stringify(chosen);
  };
  form.addEventListener("change", ({ target }) => {
    chosen = target.checked ? [...chosen, target.value].slice(-2) : chosen.filter((name) => name !== target.value);
    show();
  });
  show();
}

async function refresh() {
  const answer = await fetch(location.href);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const main = document.querySelector("main");
  if (!answer.ok || document.activeElement.closest("form")) return;
  const focused = document.activeElement.getAttribute("href");
  for (const { id } of main.querySelectorAll("details[open][id]")) page.getElementById(id)?.setAttribute("open", "");
  main.replaceWith(page.querySelector("main"));
  if (focused) [...document.links].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
  prepareGrids();
}

async function follow() {
  const { follow: address, revision } = document.querySelector("main").dataset;
  if (!address) return;
  const began = performance.now();
  try {
    if (!document.hidden && (await (await fetch(address)).text()) !== revision) await refresh();
  } catch {
    // The viewer has stopped, and may be started again.
  }
  // Reading a large run takes seconds, which must not starve the run itself.
  setTimeout(follow, Math.max(1500, 4 * (performance.now() - began)));
}

prepareGrids();
prepareChoice();
follow();
