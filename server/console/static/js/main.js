// Chooses the page by the fragment: #/ for the memories, #/NAME for one of them, and #/NAME/TAB for its other tabs.

import { fill } from "./dom.js";
import { memoriesPage } from "./memories.js";
import { memoryPage } from "./memory.js";
import { currentKey, session, signOut, takeKeyFromLink } from "./session.js";
import { signInPage } from "./signin.js";
import { button, emptyState, loading } from "./widgets.js";

const main = document.querySelector("main");
const signOutButton = document.querySelector("#sign-out");
let latest;

async function navigate(signOutReason) {
  takeKeyFromLink();
  const turn = (latest = Symbol());
  const [, name, tab = ""] = location.hash.split("/");
  const signedIn = Boolean(currentKey());
  signOutButton.hidden = !signedIn;
  document.title = signedIn && name ? `${name} · Basin` : "Basin";
  if (!main.firstElementChild?.matches("header")) fill(main, loading());
  main.ariaBusy = "true";

  const page = signedIn
    ? await (name ? memoryPage(name, tab) : memoriesPage()).catch(failedPage)
    : signInPage(signOutReason);
  if (turn !== latest) return;
  fill(main, page).ariaBusy = "false";
  scrollTo(0, 0);
  // The keyboard carries on from the new page, not from a link that has gone.
  main.querySelector("[autofocus], [aria-current=page], h1")?.focus({ preventScroll: true, focusVisible: false });
}

function failedPage(error) {
  const home = button("All memories", () => (location.hash = "/"));
  if (error.code === "not_found") return emptyState("No such memory", error.message, home);
  if (error.code === "forbidden") return emptyState("Not with this key", error.message, home);
  return emptyState(
    "This page did not load",
    error.message,
    button("Try again", () => navigate(), "primary"),
  );
}

signOutButton.addEventListener("click", () => signOut());
session.addEventListener("change", (event) => navigate(event.detail));
addEventListener("hashchange", () => navigate());
// A file that is dropped where nothing takes it would replace the console.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
navigate();
