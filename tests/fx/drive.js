// Uses a comparison's page as a reader would, and leaves what it saw in the page.

const seen = {};
const shown = () => [...document.querySelectorAll("section tbody tr")].filter((it) => it.checkVisibility());
const numbers = () => shown().map((line) => line.cells[1].textContent);

function type(text) {
  search.value = text;
  search.dispatchEvent(new Event("input", { bubbles: true }));
}

seen.view = document.querySelector("section:not([hidden])").id;
seen.lines = shown().length;
type("big (DOOR");
seen.byName = numbers();
type("bank 7");
seen.byBank = numbers();
type("");
document.querySelector("#by-number input").click();
seen.withoutFirstFilter = numbers();
document.querySelector("[value=by-sound]").click();
type("unused in");
seen.unusedBySound = shown().filter((line) => line.dataset.label.startsWith("unused")).length;
type("");
seen.fits = document.documentElement.scrollWidth <= innerWidth;

// The page is taken down once it has loaded, which waits for a frame whose document is still open.
const frame = document.body.appendChild(document.createElement("iframe"));
frame.contentDocument.open();

const button = shown()[0].querySelector("button");
audio.addEventListener("playing", () => (seen.plays = audio.duration > 0.02 && button.textContent === "■"));
audio.addEventListener("ended", finish);
audio.addEventListener("error", finish);
button.click();

function finish() {
  seen.stops = button.textContent === "▶";
  const result = document.body.appendChild(document.createElement("pre"));
  result.id = "seen";
  result.textContent = JSON.stringify(seen);
  frame.contentDocument.close();
}
