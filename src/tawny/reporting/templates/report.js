"use strict";

// Corpus text reaches the page only as text nodes, never as markup.
function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function watch(id, update) {
  const form = document.getElementById(id);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => update(form.elements));
  update(form.elements);
}

const mistakes = [...document.querySelectorAll("#mistakes li")];
const labels = new Set(mistakes.flatMap(({ dataset }) => [dataset.gold, dataset.predicted]));
for (const label of [...labels].filter(Boolean).sort()) {
  document.getElementById("filters").elements.label.add(new Option(label, label));
}

watch("filters", ({ split, kind, label, change, text, count }) => {
  for (const item of mistakes) {
    const row = item.dataset;
    item.hidden = !(
      row.split === split.value &&
      ["", row.kind].includes(kind.value) &&
      ["", row.gold, row.predicted].includes(label.value) &&
      (change.value ? row.change === change.value : row.change !== "fixed") &&
      item.firstElementChild.textContent.toLowerCase().includes(text.value.toLowerCase())
    );
  }
  count.value = `${mistakes.filter((item) => !item.hidden).length} shown`;
});

const trees = new Map(Object.entries(JSON.parse(document.getElementById("trees").textContent)));
const PREVIEW_WORDS = 12;
const MOST_RESULTS = 50;

// One node of the tree, over [bits, words] leaves. Its children are made when it is opened.
function branch(path, leaves, found = []) {
  const preview = leaves.length > 1 ? leaves.map(([, words]) => words[0]) : leaves[0][1];
  const others = preview.filter((word) => !found.includes(word)).slice(0, PREVIEW_WORDS);
  const marks = found.flatMap((word) => [element("mark", word), " "]);
  const size = leaves.length > 1 ? `${leaves.length} clusters` : `${preview.length} words`;
  const heading = [element("code", path), ...marks, others.join(" "), element("small", ` ${size}`)];
  const node = element("details", element("summary", ...heading));
  const open = () =>
    node.append(...(leaves.length > 1 ? halves(path, leaves) : [element("p", preview.join(" "))]));
  node.addEventListener("toggle", open, { once: true });
  return node;
}

function halves(path, leaves) {
  // A paths file from elsewhere may have a cluster at an inner node.
  const here = leaves.filter(([bits]) => bits === path).map((leaf) => branch(path, [leaf]));
  const sides = ["0", "1"].map((bit) => [path + bit, leaves.filter(([bits]) => bits.startsWith(path + bit))]);
  return [...here, ...sides.filter(([, side]) => side.length).map(([bits, side]) => branch(bits, side))];
}

watch("cluster-search", ({ corpus, word, count }) => {
  const leaves = trees.get(corpus.value) ?? [];
  const query = word.value.trim().toLowerCase();
  const matches = leaves
    .map((leaf) => [leaf, leaf[1].filter((own) => own.toLowerCase() === query)])
    .filter(([[bits], found]) => found.length || bits.startsWith(query));
  const nodes = query
    ? matches.slice(0, MOST_RESULTS).map(([leaf, found]) => branch(leaf[0], [leaf], found))
    : halves("", leaves);
  document.getElementById("clusters").replaceChildren(...nodes);
  count.value = `${matches.length} of ${leaves.length} clusters`;
});
