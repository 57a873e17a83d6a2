// <toolwright-status src="/status" for="question">: the live status of one conversation's tool calls.
// Every text comes from the server in the conversation's language, and is only ever set as text.

/**
 * @typedef {{kind: string, label: string, url: string | null}} Action
 * @typedef {{key: string, id: string | null, tool: string, state: string, severity: string, title: string,
 *   message: string | null, wait_ms: number | null, progress: number | null, actions: Action[]}} Update
 * @typedef {{language: string, region: string, offline: string, press_failed: string, countdown: string,
 *   button_wait: string, seconds: string, minutes: string}} Labels
 * @typedef {{labels: Labels, updates: Update[]}} Snapshot
 */

const ACTIVE = ["running", "awaiting_approval", "retrying", "falling_back"];
const REOPEN_MS = 5000;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} part
 * @param {(Node | string)[]} children
 */
function make(tag, part, ...children) {
  const element = document.createElement(tag);
  element.setAttribute("part", part);
  element.append(...children);
  return element;
}

/** Leaves equal text alone, which keeps a selection in it. @param {Node} node @param {string} text */
function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Fills a phrase's `{placeholders}`. @param {string} phrase @param {Record<string, string>} values */
export function fill(phrase, values) {
  return phrase.replace(/\{(\w+)\}/g, (placeholder, name) => values[name] ?? placeholder);
}

/** A `javascript:` link would run in the host's page. @param {string} url */
function isWebLink(url) {
  return URL.canParse(url, document.baseURI) && /^https?:$/.test(new URL(url, document.baseURI).protocol);
}

/** One call. */
class Row {
  #title = make("span", "title");
  #countdown = make("span", "countdown");
  #message = make("p", "message");
  #progress = make("progress", "progress");
  #actions = make("div", "actions");
  #problem = make("p", "problem");
  #offered = "";
  #readyAt = 0;
  #isPressed = false;
  #press;
  element = make("li", "row", make("span", "icon"));
  /** What a screen reader was last told of it. */
  announced = "";

  /** @param {Update} update @param {(update: Update, action: Action) => Promise<string>} press */
  constructor(update, press) {
    this.update = update;
    this.#press = press;
    this.#title.id = `title-${update.key}`;
    for (const named of [this.#actions, this.#progress]) named.setAttribute("aria-labelledby", this.#title.id);
    this.#actions.role = "group";
    this.#problem.role = "alert";
    this.element.tabIndex = -1;
    const head = make("div", "head", this.#title, this.#countdown);
    this.element.append(make("div", "body", head, this.#message, this.#progress, this.#actions, this.#problem));
  }

  /** @param {Update} update */
  show(update) {
    this.update = update;
    this.#readyAt = performance.now() + (update.wait_ms ?? 0);
    Object.assign(this.element.dataset, { state: update.state, severity: update.severity });
    this.element.toggleAttribute("data-active", ACTIVE.includes(update.state));
    write(this.#title, update.title);
    write(this.#message, update.message ?? "");
    this.#progress.hidden = update.progress === null;
    this.#progress.value = update.progress ?? 0;
    // Buttons are made anew only when they change, so that one keeps the focus.
    const offered = JSON.stringify(update.actions);
    if (offered !== this.#offered) {
      this.#offered = offered;
      this.#actions.replaceChildren(...update.actions.flatMap((action) => this.#control(action)));
      write(this.#problem, "");
    }
  }

  /** Redraws the countdown, and says whether it is still running. @param {Labels} labels */
  tick(labels) {
    const seconds = Math.ceil((this.#readyAt - performance.now()) / 1000);
    const [unit, count] = seconds < 120 ? [labels.seconds, seconds] : [labels.minutes, Math.ceil(seconds / 60)];
    const wait = fill(unit, { count: `${count}` });
    write(this.#countdown, seconds > 0 && this.update.state === "retrying" ? fill(labels.countdown, { wait }) : "");
    const again = this.#actions.querySelector("[data-action=try_again]");
    const action = this.update.actions.find(({ kind }) => kind === "try_again")?.label;
    if (again && action) {
      write(again, seconds > 0 ? fill(labels.button_wait, { action, wait }) : action);
      again.ariaDisabled = seconds > 0 ? "true" : null;
    }
    return seconds > 0;
  }

  /** @param {Action} action @returns {HTMLElement[]} */
  #control(action) {
    if (action.url !== null) {
      // In a new tab, so that the page keeps what the person has typed.
      const link = { href: action.url, target: "_blank", rel: "noopener noreferrer" };
      return isWebLink(action.url) ? [Object.assign(make("a", "action", action.label), link)] : [];
    }
    const button = make("button", "action", action.label);
    button.type = "button";
    button.dataset.action = action.kind;
    button.addEventListener("click", async () => {
      if (button.ariaDisabled || this.#isPressed) return;
      this.#isPressed = true;
      write(this.#problem, "");
      write(this.#problem, await this.#press(this.update, action));
      this.#isPressed = false;
    });
    return [button];
  }
}

export class ToolwrightStatus extends HTMLElement {
  static observedAttributes = ["src"];

  #root = this.attachShadow({ mode: "open" });
  #list = make("ul", "list");
  #offline = make("p", "offline");
  #polite = make("div", "announcer");
  #urgent = make("div", "announcer");
  #region = make("div", "region", this.#list, this.#offline, this.#polite, this.#urgent);
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {Labels | undefined} */
  #labels;
  /** @type {EventSource | undefined} */
  #source;
  #ticker = 0;
  #reopener = 0;

  constructor() {
    super();
    const style = document.createElement("link");
    Object.assign(style, { rel: "stylesheet", href: new URL("status.css", import.meta.url).href });
    this.#list.role = "list";
    this.#offline.role = "status";
    this.#polite.ariaLive = "polite";
    this.#urgent.ariaLive = "assertive";
    this.#root.append(style, this.#region);
  }

  connectedCallback() {
    if (!this.#source) this.#open();
  }

  disconnectedCallback() {
    this.#source?.close();
    this.#source = undefined;
    clearTimeout(this.#ticker);
    clearTimeout(this.#reopener);
  }

  attributeChangedCallback() {
    // Another source is another conversation.
    this.#rows.clear();
    this.#labels = undefined;
    for (const part of [this.#list, this.#offline, this.#polite, this.#urgent]) part.replaceChildren();
    this.#open();
  }

  /** @param {string} route */
  #url(route) {
    const url = new URL(this.getAttribute("src") ?? "", document.baseURI);
    url.pathname = url.pathname.replace(/\/?$/, `/${route}`);
    return url;
  }

  #open() {
    this.disconnectedCallback();
    if (!this.isConnected || !this.hasAttribute("src")) return;
    const source = (this.#source = new EventSource(this.#url("events")));
    source.addEventListener("message", (event) => this.#show(JSON.parse(event.data)));
    source.addEventListener("error", () => {
      this.toggleAttribute("connected", false);
      write(this.#offline, this.#labels?.offline ?? "");
      // The browser itself tries again only after a network error, and not after a proxy's 502.
      if (source.readyState === EventSource.CLOSED) this.#reopener = window.setTimeout(() => this.#open(), REOPEN_MS);
    });
  }

  /** @param {Snapshot} snapshot */
  #show({ labels, updates }) {
    const isFirst = !this.#labels;
    const focused = this.#root.activeElement;
    const place = [...this.#list.children].findIndex((row) => row.contains(focused));
    this.#labels = labels;
    Object.assign(this.#region, { role: "region", lang: labels.language, ariaLabel: labels.region });
    write(this.#offline, "");

    for (const [key, row] of this.#rows) {
      if (updates.some((update) => update.key === key)) continue;
      row.element.remove();
      this.#rows.delete(key);
    }
    updates.forEach((update, index) => {
      const row = this.#rows.get(update.key) ?? new Row(update, (...pressed) => this.#press(...pressed));
      this.#rows.set(update.key, row);
      row.show(update);
      if (this.#list.children[index] !== row.element) this.#list.insertBefore(row.element, this.#list.children[index]);
    });
    // A pressed button goes away, and the keyboard must not fall back to the top of the page.
    if (focused && !focused.isConnected) {
      const heir = this.#list.children[place] ?? this.#list.lastElementChild;
      if (heir instanceof HTMLElement) heir.focus();
    }
    this.#announce(isFirst);
    this.#tick(labels);
    this.toggleAttribute("connected", true);
  }

  /** Reads out changes of state, and neither progress nor countdowns. @param {boolean} isHistory */
  #announce(isHistory) {
    /** @type {Update[]} */
    const news = [];
    for (const row of this.#rows.values()) {
      if (row.announced !== row.update.title && !isHistory) news.push(row.update);
      row.announced = row.update.title;
    }
    for (const announcer of [this.#polite, this.#urgent]) {
      const own = news.filter((update) => (update.severity === "error") === (announcer === this.#urgent));
      const lines = own.map(({ title, message }) => make("p", "announcement", title, " ", message ?? ""));
      if (lines.length > 0) announcer.replaceChildren(...lines);
    }
  }

  /** @param {Labels} labels */
  #tick(labels) {
    clearTimeout(this.#ticker);
    const waiting = [...this.#rows.values()].filter((row) => row.tick(labels));
    if (waiting.length > 0) this.#ticker = window.setTimeout(() => this.#tick(labels), 200);
  }

  /** Gives what to tell the person if the press did not arrive. @param {Update} update @param {Action} action */
  async #press(update, action) {
    const body = JSON.stringify({ key: update.key, action: action.kind });
    const request = { method: "POST", headers: { "content-type": "application/json" }, body };
    const response = await fetch(this.#url("actions"), request).catch(() => undefined);
    if (!response?.ok) return this.#labels?.press_failed ?? "";
    const page = /** @type {Document | ShadowRoot} */ (this.getRootNode());
    if (action.kind === "rephrase" && this.isConnected) page.getElementById(this.getAttribute("for") ?? "")?.focus();
    const detail = { action: action.kind, update };
    this.dispatchEvent(new CustomEvent("toolwright-action", { detail, bubbles: true, composed: true }));
    return "";
  }
}

if (!customElements.get("toolwright-status")) customElements.define("toolwright-status", ToolwrightStatus);
