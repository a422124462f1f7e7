const clips = document.getElementById("clips").textContent.split("\n");
const audio = new Audio();
let playing = null;

function show(button) {
  for (const [one, on] of [[playing, false], [button, true]]) {
    if (one) {
      one.classList.toggle("playing", on);
      one.textContent = on ? "■" : "▶";
    }
  }
  playing = button;
}

audio.onended = () => show(null);

document.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-clip]")) {
    audio.pause();
    show(target === playing ? null : target);
    if (playing) {
      audio.src = "data:audio/wav;base64," + clips[target.dataset.clip];
      // Starting another clip rejects this one's promise.
      audio.play().catch(() => {});
    }
  } else if (target.matches("input")) {
    for (const row of document.querySelectorAll(`[data-status="${target.value}"]`)) {
      row.hidden = !target.checked;
    }
  }
});
