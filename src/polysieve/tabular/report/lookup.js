// Searches the page's own index. Cells are only ever copied as text.
const MOST_SHOWN = 20;
const byId = (id) => document.getElementById(id);
const index = byId("index");
const keys = Number(index.dataset.keys); // the row number, then the ID if there is one
const texts = (row) => Array.from(row.cells, (cell) => cell.textContent.trim());
const names = texts(index.tHead.rows[0]);
const loose = (text) => text.toLowerCase().replace(/^0+(?=.)/, "");
let rows;

function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function show(cells) {
  const answer = add(byId("found"), "div");
  const [decision, group] = cells.slice(keys);
  const pair = (cell, column) => `${names[column]} ${cell}`;
  add(add(answer, "p"), "b", `${cells.slice(0, keys).map(pair).join(", ")}: ${decision}`);
  const card = byId(`group-${group}`);
  const line = add(answer, "p", card ? "" : group ? `In group ${group}.` : "In no group.");
  if (card) {
    add(line, "a", `Group ${group}`).href = `#${card.id}`;
    line.append(`: ${card.querySelector(".description").textContent}`);
    add(answer, "p", card.querySelector(".evidence").textContent);
  }
  const rest = cells.map((cell, column) => cell && `${names[column]}: ${cell}`).slice(keys + 2);
  add(answer, "p", rest.filter(Boolean).join(" · ")).className = "soft";
}

byId("wanted").addEventListener("input", (event) => {
  rows ??= Array.from(index.tBodies[0].rows, texts);
  const wanted = event.target.value.trim();
  const byKey = rows.filter((cells) => cells[keys - 1] === wanted);
  const alike = rows.filter((cells) => loose(cells[keys - 1]) === loose(wanted));
  const byNumber = rows.filter((cells) => cells[0] === wanted);
  const found = wanted ? [...new Set([...(byKey.length ? byKey : alike), ...byNumber])] : [];
  byId("found").replaceChildren();
  found.slice(0, MOST_SHOWN).forEach(show);
  if (found.length > MOST_SHOWN) add(byId("found"), "p", `And ${found.length - MOST_SHOWN} more.`);
  byId("absent").hidden = !wanted || found.length > 0;
});
byId("search").hidden = false;
