import { h } from "./dom.js";
import { signIn } from "./session.js";
import { form, labelled, notice } from "./widgets.js";

export function signInPage(reason) {
  const key = h("input", { type: "password", required: true, autofocus: true, autocomplete: "off", pattern: "[ -~]+" });
  return h(
    "section.card.sign-in",
    h("h1", "Sign in"),
    reason && notice("bad", reason),
    h("p", "Run this beside the server, and open the link that it prints."),
    h("pre", "basin console"),
    form(
      () => signIn(key.value.trim()),
      labelled("Or paste a key", key, "It stays in this tab until you close it or sign out."),
      h("div.actions", h("button.primary", "Sign in")),
    ),
  );
}
