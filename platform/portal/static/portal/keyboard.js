// Keyboard entry. A browser drops keys while it changes pages, which would store a fast typist's 452.5 as 2.5.
// So a specimen's pages are fetched into the open one, and keys typed meanwhile are held for the next field.
(() => {
  const IN_PLACE = /\/(specimens\/\d+(\/[a-z-]+)?|results\/\d+\/void)\/$/;
  const EDITING_KEYS = /^(.|Enter|Tab|Backspace|Delete|Home|End|Arrow.+)$/u;
  const PATIENCE_MS = 45_000;
  const NOT_TAKEN = "What you typed while this page was loading was not entered. Check the page, then type it again.";
  const NO_ANSWER = "The server did not answer. If you were saving, save again: a reading is stored only once.";
  let held = []; // null while a page is ready for keys.

  // Until Esc or a tap, so that the rest of a number cannot be taken for a whole one.
  const stop = (why) => {
    document.querySelector("#stopped p").textContent = why;
    document.querySelector("#stopped").showModal();
  };

  const moveOn = (field) => {
    const fields = [...field.form.elements];
    const next = field.matches(".pz-entry input") && fields.slice(fields.indexOf(field) + 1).find((each) => each.required);
    if (!next) return field.form.requestSubmit();
    next.focus();
    next.select();
  };

  const type = (key) => {
    const field = document.activeElement;
    if (held) return held.push(key);
    if (key === "Enter") return moveOn(field);
    field.setRangeText(key, field.selectionStart, field.selectionEnd, "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };

  const arrive = ({ asExpected }) => {
    const start = held.findIndex((key) => key !== "Enter"); // Enter pressed twice saves once.
    const keys = start < 0 ? [] : held.slice(start);
    const field = document.querySelector("[data-focus]");
    held = null;
    field?.focus();
    field?.select?.();
    if (!keys.length) return;
    const canType = asExpected && field?.type === "text" && keys.every((key) => key.length === 1 || key === "Enter");
    if (canType) keys.forEach(type);
    else stop(NOT_TAKEN);
  };

  const visit = async (url, body) => {
    if (held) return;
    held = [];
    document.querySelector("#main").ariaBusy = "true";
    let response, answer;
    try {
      response = await fetch(url, { method: body ? "POST" : "GET", body, signal: AbortSignal.timeout(PATIENCE_MS) });
      answer = new DOMParser().parseFromString(await response.text(), "text/html");
    } catch {
      answer = null;
    }
    if (answer?.querySelector("#login-form")) return location.assign(response.url);
    if (!answer?.querySelector("#main")) {
      held = document.querySelector("#main").ariaBusy = null;
      return stop(answer?.querySelector("main p")?.textContent ?? NO_ANSWER);
    }
    if (response.url !== location.href) {
      history.replaceState("in place", "");
      history.pushState("in place", "", response.url);
    }
    document.title = answer.title;
    document.querySelector("#page").replaceWith(answer.querySelector("#page"));
    htmx.process(document.querySelector("#page"));
    scrollTo(0, 0);
    arrive({ asExpected: !body || response.redirected }); // A form that comes back has a query or a fault.
  };

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || !EDITING_KEYS.test(event.key)) return;
    const movesOn = event.key === "Enter" && event.target.matches(".pz-entry input");
    if (!held && !movesOn && !document.querySelector("#stopped[open]")) return;
    event.preventDefault();
    if (event.key === "Enter" && event.repeat) return;
    if (held) held.push(event.key);
    else if (movesOn) moveOn(event.target);
  });

  // Pasting, and a tablet's own keyboard, change a field with no key to hold.
  document.addEventListener("input", () => held?.push("Unidentified"));

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!IN_PLACE.test(link?.pathname) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    visit(link.href);
  });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.method === "post" && !form.hasAttribute("action") && IN_PLACE.test(location.pathname)) {
      event.preventDefault();
      visit(location.href, new URLSearchParams(new FormData(form)));
    } else if (form.matches("[data-once]")) {
      if (form.ariaBusy === "true") return event.preventDefault();
      form.ariaBusy = "true";
      setTimeout(() => (form.ariaBusy = "false"), 3000); // A request that was stopped must not leave the form dead.
    }
  });

  addEventListener("popstate", ({ state }) => state === "in place" && location.reload());

  // Unfold hides a page until Alpine has started, which is too late for `autofocus`.
  document.addEventListener("alpine:initialized", () =>
    queueMicrotask(() => {
      if (!document.querySelector(".pz-entry")) held = [];
      arrive({ asExpected: false });
    }),
  );
})();
