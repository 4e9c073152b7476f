// Comforts only: every page works without this file.
"use strict";

// A page that says data-live="SECONDS" has each [data-part] replaced when it changes.
async function refresh() {
  try {
    if (document.hidden) return;
    const answer = await fetch(document.body.dataset.address);
    if (!answer.ok) return;
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of document.querySelectorAll("[data-part]")) {
      const fresh = page.getElementById(part.id);
      if (fresh && fresh.innerHTML !== shown.get(part) && !inUse(part)) {
        shown.set(part, fresh.innerHTML);
        part.replaceChildren(...fresh.childNodes);
        showEndsOfLogs(part);
      }
    }
    document.title = page.title;
    document.body.dataset.live = page.body.dataset.live ?? "";
  } catch {
    // The site is restarting, or the network is away: try again next time.
  } finally {
    schedule();
  }
}

// Replacing a part would lose the reader's selection, or their place on the keyboard.
function inUse(part) {
  const selection = getSelection();
  return part.querySelector(":focus-visible") || (!selection.isCollapsed && part.contains(selection.anchorNode));
}

function schedule() {
  const seconds = Number(document.body.dataset.live);
  if (seconds) setTimeout(refresh, seconds * 1000);
}

function showEndsOfLogs(within) {
  for (const log of within.querySelectorAll(".log")) log.scrollTop = log.scrollHeight;
}

const shown = new Map([...document.querySelectorAll("[data-part]")].map((part) => [part, part.innerHTML]));
showEndsOfLogs(document);
schedule();

// On the document, since the form may arrive with a later update.
document.addEventListener("change", ({ target: input }) => {
  if (!input.dataset.most) return;
  input.setCustomValidity(input.files[0]?.size > Number(input.dataset.most) ? input.dataset.refusal : "");
  if (input.files.length) input.reportValidity();
});

for (const button of document.querySelectorAll("button[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = "Copied";
  });
}
