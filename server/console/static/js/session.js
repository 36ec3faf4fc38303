// Keeps the key for the life of the tab.

const SLOT = "basin.key";

/** Fires "change" on signing in or out. */
export const session = new EventTarget();

export const currentKey = () => sessionStorage.getItem(SLOT);

export function signIn(key) {
  sessionStorage.setItem(SLOT, key);
  session.dispatchEvent(new CustomEvent("change"));
}

/** Forgets the key. The reason, if any, is shown on the sign-in page. */
export function signOut(reason) {
  sessionStorage.removeItem(SLOT);
  session.dispatchEvent(new CustomEvent("change", { detail: reason }));
}

/** Moves the key of a sign-in link out of the address bar and the tab's history. */
export function takeKeyFromLink() {
  const [, key] = location.hash.match(/^#key=(.*)/) ?? [];
  if (key === undefined) return;
  history.replaceState(null, "", `${location.pathname}#/`);
  sessionStorage.setItem(SLOT, key);
}
