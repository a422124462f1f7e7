// @ts-check

/** @type {string[]} WAV files in Base64. */
const clips = (document.querySelector("#clips")?.textContent ?? "").split("\n");
const search = /** @type {HTMLInputElement} */ (document.querySelector("#search"));
const count = /** @type {HTMLOutputElement} */ (document.querySelector("#count"));
const audio = new Audio();
/** @type {HTMLElement | null} */
let playing = null;

/**
 * @param {HTMLElement | null} button The one to show as playing.
 * @returns {void}
 */
function showPlaying(button) {
  if (playing) {
    playing.classList.remove("playing");
    playing.textContent = "▶";
  }
  playing = button;
  if (playing) {
    playing.classList.add("playing");
    playing.textContent = "■";
  }
}

/**
 * @param {HTMLElement} button
 * @returns {void}
 */
function toggle(button) {
  audio.pause();
  if (button === playing) {
    showPlaying(null);
    return;
  }
  showPlaying(button);
  audio.src = "data:audio/wav;base64," + clips[Number(button.dataset.clip)];
  // Starting another clip rejects this one's promise.
  audio.play().catch(() => {});
}

/**
 * Every word must be in a line. A number must be there whole, and after `game` or `bank` if it was
 * typed so.
 * @param {string} query
 * @returns {RegExp[]}
 */
function patterns(query) {
  const terms = query.match(/(?:game|bank)\s+\d+(?!\S)|\S+/gi) ?? [];
  return terms.map((term) => {
    const text = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/, " ");
    const isNumber = /^((game|bank) )?\d+$/i.test(text);
    return new RegExp(isNumber ? `(?<![\\d.])${text}(?![\\d.])` : text, "i");
  });
}

/**
 * @param {HTMLTableRowElement} line
 * @returns {string}
 */
function textOf(line) {
  return Array.from(line.cells, (cell) => cell.textContent).join(" ");
}

/** @returns {void} */
function filter() {
  const view = /** @type {HTMLInputElement} */ (document.querySelector("[name=view]:checked"));
  const wanted = patterns(search.value);
  for (const section of document.querySelectorAll("section")) {
    section.hidden = section.id !== view.value;
    if (section.hidden) {
      continue;
    }
    const boxes = Array.from(section.querySelectorAll("input"));
    const labels = boxes.filter((box) => box.checked).map((box) => box.value);
    const lines = Array.from(section.querySelector("tbody")?.rows ?? []);
    for (const line of lines) {
      const text = textOf(line);
      const isFound = wanted.every((pattern) => pattern.test(text));
      line.hidden = !(isFound && labels.includes(line.dataset.label ?? ""));
    }
    count.value = `${lines.filter((line) => !line.hidden).length} of ${lines.length}`;
  }
}

audio.addEventListener("ended", () => showPlaying(null));
document.addEventListener("input", filter);
document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.matches("button[data-clip]")) {
    toggle(target);
  }
});
filter();
