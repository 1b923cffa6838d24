"use strict";

// Staying in touch with the server: the inbox's count, browser notifications, and what to say when it cannot be had.
// No failure here leaves the page, so what was typed stays.
(() => {
  const { pulse: pulseUrl, signIn } = document.body.dataset;
  const notice = document.getElementById("trouble");
  const KEPT = "What you typed is still here.";
  const UNREACHABLE = "holdshort cannot be reached";
  const SIGNED_OUT = "signed out";

  // A message about something that the person did outlasts the polls. One about the connection ends with the outage.
  let lasting = false;
  function say(text, { lasts = false } = {}) {
    if (lasting && !lasts) return;
    lasting = lasts && Boolean(text);
    notice.hidden = !text;
    if (text === SIGNED_OUT) {
      if (notice.querySelector("a")) return;
      const link = Object.assign(document.createElement("a"), { href: signIn, target: "_blank", text: "Sign in again" });
      notice.replaceChildren(`You are signed out. ${KEPT} `, link, " in a new tab, then come back.");
    } else if (notice.textContent !== text) notice.textContent = text;
  }
  notice.addEventListener("click", ({ target }) => target === notice && say("", { lasts: true }));

  async function pulse() {
    const options = { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(10_000) };
    const response = await fetch(pulseUrl, options).catch(() => null);
    if (response?.status === 401) return { trouble: SIGNED_OUT };
    return (response?.ok && (await response.json().catch(() => null))) || { trouble: UNREACHABLE };
  }

  // Signing in again changes the token, which would leave every open form stale.
  const freshToken = () => document.cookie.match(/(?:^|; )holdshort_csrf=([^;]+)/)?.[1];

  // A browser that posts to a dead server replaces the page with its own error. So ask first.
  const checking = new WeakSet();
  let cleared = null;
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!pulseUrl || event.defaultPrevented || form.getAttribute("method") !== "post" || form === cleared) return;
    event.preventDefault();
    if (checking.has(form)) return;
    checking.add(form);
    const { trouble } = await pulse();
    checking.delete(form);
    say("", { lasts: true });
    if (trouble === SIGNED_OUT) return say(trouble);
    if (trouble) return say(`${trouble}, so nothing was sent. ${KEPT} Try again.`, { lasts: true });
    const token = form.elements.csrfmiddlewaretoken;
    if (token) token.value = freshToken() ?? token.value;
    cleared = form;
    if (form.isConnected) form.requestSubmit(event.submitter);
    cleared = null;
  });

  const isPoll = (element) => Boolean(element.getAttribute("hx-trigger")?.includes("every"));
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.parameters.csrfmiddlewaretoken && freshToken()) detail.parameters.csrfmiddlewaretoken = freshToken();
  });
  document.addEventListener("htmx:beforeOnLoad", (event) => {
    const { xhr, elt } = event.detail;
    if (xhr.status < 400 && !isPoll(elt)) say("", { lasts: true });
    else if (xhr.status < 400) say("");
    if (xhr.status !== 401) return;
    event.preventDefault();
    say(SIGNED_OUT);
  });
  document.addEventListener("htmx:sendError", ({ detail: { elt } }) => {
    if (isPoll(elt)) say(`${UNREACHABLE}, so this page may be out of date.`);
    else say(`${UNREACHABLE}, so that may not have been applied. ${KEPT} Try again.`, { lasts: true });
  });
  document.addEventListener("htmx:responseError", ({ detail: { xhr, elt } }) => {
    const isMessage = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    say(isMessage ? xhr.responseText : `holdshort answered with error ${xhr.status}. ${KEPT}`, { lasts: !isPoll(elt) });
  });

  const canNotify = "Notification" in window && isSecureContext;
  const notifying = () => canNotify && Notification.permission === "granted" && localStorage.notify === "on";
  // It outlasts the page, which is replaced when a call arrives in an empty inbox.
  const SEEN = "holdshort:seen";

  function notify({ waiting, newest, inbox }) {
    const before = JSON.parse(sessionStorage.getItem(SEEN));
    const isNew = newest && before && newest.deadline > before.deadline;
    const arrived = Math.max(Number(Boolean(isNew)), before ? waiting - before.waiting : 0);
    sessionStorage.setItem(SEEN, JSON.stringify({ waiting, deadline: isNew || !before ? (newest?.deadline ?? "") : before.deadline }));
    if (!arrived || !notifying() || document.hasFocus()) return;
    const { title, text, url } = isNew && arrived === 1 ? newest : { title: `${waiting} waiting for a person`, url: inbox };
    // One tag, so that a flood, or several tabs, make one notification.
    new Notification(title, { body: text, tag: "holdshort" }).onclick = () => window.open(url, "holdshort-case");
  }

  async function beat() {
    const reply = await pulse();
    say(reply.trouble === UNREACHABLE ? `${UNREACHABLE}, so this page may be out of date.` : (reply.trouble ?? ""));
    if (reply.trouble) return;
    document.getElementById("waiting-count").textContent = reply.waiting || "";
    notify(reply);
  }

  const bell = document.querySelector("[data-notify]");
  function showBell() {
    bell?.setAttribute("aria-pressed", notifying());
    if (bell) bell.textContent = notifying() ? "Notifications on" : "Notify me";
  }
  bell?.addEventListener("click", async () => {
    if (!canNotify) return say("Browsers only give notifications over https, or on localhost.", { lasts: true });
    localStorage.notify = notifying() ? "off" : "on";
    if ((await Notification.requestPermission()) !== "granted") {
      say("This browser blocks notifications from holdshort. Allow them in the site's settings.", { lasts: true });
    }
    await beat();
    showBell();
  });

  if (!pulseUrl) return;
  showBell();
  if (notifying()) beat();
  setInterval(beat, 5000);
})();
