"use strict";

// Without this script the page still shows every row, and a picture of each cause.

const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));
const digits = (number) => number.toLocaleString("en-US");
const counted = (count, noun) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Hides all but the first items of a long list behind a button. Print shows them all.
function clip(list) {
  const rest = Array.from(list.children).slice(Number(list.dataset.first));
  if (rest.length < 2) return;
  const button = element("button", { className: "more" });
  const show = (isWhole) => {
    rest.forEach((item) => item.classList.toggle("beyond", !isWhole));
    button.ariaExpanded = isWhole;
    button.textContent = isWhole ? "Show fewer" : `Show all ${digits(list.children.length)}`;
  };
  button.addEventListener("click", () => {
    show(button.ariaExpanded === "false");
    if (button.ariaExpanded === "false") button.scrollIntoView({ block: "nearest" });
  });
  (list.closest("table") ?? list).after(button);
  show(false);
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  // A page that is served over plain HTTP has no `navigator.clipboard`.
  const write = async () => navigator.clipboard.writeText(code.textContent);
  const isCopied = await write().then(() => true, () => document.execCommand("copy"));
  button.textContent = isCopied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

// A drawing is cut to a few rows, and shrunk to fit. This offers all of it.
function offerZoom(root) {
  for (const drawing of all(".drawing:not(.zoomable)", root)) {
    const svg = drawing.firstElementChild;
    const { y, width, height } = svg.viewBox.baseVal;
    if (!svg.matches(".cut-above, .cut-below") && svg.clientWidth > 0.75 * width) continue;
    const button = element("button", { className: "more", textContent: "Show whole" });
    button.addEventListener("click", () => {
      const isEnlarged = drawing.classList.toggle("enlarged");
      const [top, tall] = isEnlarged ? [0, svg.dataset.height] : [y, height];
      svg.setAttribute("viewBox", `0 ${top} ${width} ${tall}`);
      svg.setAttribute("height", tall);
      button.textContent = isEnlarged ? "Show less" : "Show whole";
      drawing.scrollLeft = (drawing.scrollWidth - drawing.clientWidth) / 2;
    });
    drawing.classList.add("zoomable");
    drawing.before(button);
  }
}

// The table of functions. What it shows is all in the address, so links and Back work.
class Listing {
  static FIRST_ROWS = 20;
  static MORE_ROWS = 200;
  static FIRST_NUMBER = 3;

  constructor(section) {
    this.section = section;
    this.form = section.querySelector("form");
    this.table = section.querySelector("table");
    this.headings = Array.from(this.table.tHead.rows[0].cells);
    this.isSample = "sampled" in this.table.dataset;
    this.state = new URLSearchParams();

    const games = new Map(all("option", this.form.game).map((it) => [it.value, it.textContent]));
    this.rows = Array.from(this.table.tBodies[0].rows, (tr, id) => this.read(tr, id, games));
    const names = [...this.rows.flatMap((row) => row.names), ...games.values()];
    this.names = new Set(names.map(Listing.normal));

    this.more = element("button", { className: "more" });
    this.last = this.table.createTBody().insertRow();
    this.last.className = "last";
    Object.assign(this.last.insertCell(), { colSpan: this.headings.length }).append(this.more);
    this.listen();
    this.restore();
  }

  static normal(text) {
    return text.toLowerCase().trim().split(/\s+/).join(" ");
  }

  read(tr, id, gameNames) {
    const { kind, cause, games, file, module, candidate = "", base = "" } = tr.dataset;
    const [title, named] = Array.from(tr.cells[1].children, (child) => child.textContent);
    const outcome = Array.from(tr.cells[2].children, (child) => child.textContent).join(" ");
    const numbers = games.split(" ").filter(Boolean);
    const bugs = outcome.match(/(base )?bug \d+/g) ?? [];
    const own = [title.replace(/ \(%\d+\)$/, ""), ...numbers.map((it) => gameNames.get(it))];
    const names = [...own, ...bugs, kind].map(Listing.normal);
    const text = [...names, title, named, outcome, file, module, candidate, base].join("\n");
    tr.cells[1].firstChild.ariaExpanded = false;
    return { tr, id: String(id), kind, cause, games: numbers, names, text: text.toLowerCase() };
  }

  listen() {
    const { form } = this;
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      // All that is typed in one go is one step for Back.
      const isTyping = target === form.words;
      this.change({ [target.name]: target.value, open: "", rows: "" }, !(isTyping && this.isTyping));
      this.isTyping = isTyping;
      this.reveal();
    });
    form.addEventListener("reset", (event) => {
      event.preventDefault();
      this.go(new URLSearchParams(), true);
      form.words.focus();
    });
    for (const heading of this.headings) {
      heading.addEventListener("click", () => {
        const first = heading.cellIndex < Listing.FIRST_NUMBER ? "ascending" : "descending";
        const second = first === "ascending" ? "descending" : "ascending";
        const order = heading.ariaSort === first ? second : first;
        this.change({ sort: `${heading.cellIndex}-${order}`, open: "", rows: "" }, true);
        this.reveal();
      });
    }
    this.table.tBodies[0].addEventListener("click", ({ target }) => {
      const row = this.rows.find((it) => it.tr.contains(target));
      const isSelecting = !target.closest("button") && !getSelection().isCollapsed;
      if (!row || isSelecting) return;
      this.setOpen(row, !row.opened);
      const open = this.rows.filter((it) => it.opened).map((it) => it.id);
      this.remember(this.with({ open: open.join(" ") }));
    });
    this.more.addEventListener("click", () => {
      const next = this.matching[this.limit];
      this.change({ rows: this.limit + Listing.MORE_ROWS });
      next.tr.querySelector("button").focus();
    });
    document.addEventListener("click", (event) => {
      const link = event.target.closest('a[href*="="]');
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.go(new URLSearchParams(link.hash.slice(1)), true);
      this.arrive();
    });
    for (const link of all("nav a")) {
      link.addEventListener("click", (event) => {
        if (!String(this.with({})) || event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        this.remember(this.with({ section: link.hash.slice(1) }), true);
        this.arrive();
      });
    }
    addEventListener("popstate", () => this.restore());
  }

  // A link to a section has no state of its own, and keeps the present one.
  restore() {
    this.isTyping = false;
    const hash = location.hash.slice(1);
    const isLinked = history.state === null && hash.includes("=");
    this.state = new URLSearchParams(history.state ?? (isLinked || !hash ? hash : this.state));
    history.replaceState(String(this.state), "");
    this.show();
    if (isLinked) this.arrive();
  }

  with(changes) {
    const entries = Object.entries({ ...Object.fromEntries(this.state), section: "", ...changes });
    return new URLSearchParams(entries.filter(([, value]) => value !== ""));
  }

  remember(state, isStep) {
    this.state = state;
    if (isStep) this.isTyping = false;
    const address = `#${String(state) || this.section.id}`;
    history[isStep ? "pushState" : "replaceState"](String(state), "", address);
  }

  go(state, isStep) {
    this.remember(state, isStep);
    this.show();
  }

  change(changes, isStep) {
    this.go(this.with(changes), isStep);
  }

  arrive() {
    const section = document.getElementById(this.state.get("section")) ?? this.section;
    section.scrollIntoView();
    section.querySelector("h2")?.focus({ preventScroll: true });
  }

  reveal() {
    if (this.form.getBoundingClientRect().top < 0) this.section.scrollIntoView();
  }

  // Words that spell a whole name match only that name, so `portal` is not `portal2`. A longer name
  // still matches if it also has one of the other words, so `portal stories` is `Portal Stories Mel`.
  tests(typed) {
    const words = Listing.normal(typed).split(" ").filter(Boolean);
    const terms = [];
    while (words.length > 0) {
      const length = 1 + words.findLastIndex((_, at) => this.names.has(words.slice(0, at + 1).join(" ")));
      terms.push(words.splice(0, length || 1).join(" "));
    }
    return terms.map((term) => {
      if (!this.names.has(term)) return (row) => row.text.includes(term);
      const others = terms.filter((other) => !term.includes(other));
      const fits = (name) => name === term || (name.includes(term) && others.some((it) => name.includes(it)));
      return (row) => row.names.some(fits);
    });
  }

  show() {
    const { form, state } = this;
    const fields = [form.kind, form.cause, form.game, form.words];
    const wanted = fields.map((field) => state.get(field.name) ?? "");
    fields.forEach((field, at) => field.value === wanted[at] || (field.value = wanted[at]));
    const [kind, cause, game, words] = wanted;
    const tests = this.tests(words);
    if (kind) tests.push((row) => row.kind === kind);
    if (cause) tests.push((row) => row.cause === cause);
    if (game) tests.push((row) => row.games.includes(game));
    const rows = this.sorted(this.rows.filter((row) => tests.every((test) => test(row))));

    const open = new Set(state.get("open")?.split(" "));
    const lastOpen = rows.findLastIndex((row) => open.has(row.id));
    this.limit = Math.max(Number(state.get("rows")) || Listing.FIRST_ROWS, lastOpen + 1);
    this.matching = rows;
    this.rows.forEach((row) => row.opened && this.setOpen(row, false));
    rows.forEach((row, at) => row.tr.classList.toggle("beyond", at >= this.limit));
    this.table.tBodies[0].replaceChildren(...rows.map((row) => row.tr));
    rows.forEach((row) => open.has(row.id) && this.setOpen(row, true));

    const rest = rows.length - this.limit;
    this.last.hidden = rest <= 0;
    this.more.textContent = rest > Listing.MORE_ROWS
      ? `Show ${Listing.MORE_ROWS} more, of ${digits(rest)}`
      : `Show ${rest} more`;
    form.shown.value = `${digits(rows.length)} of ${counted(this.rows.length, this.isSample ? "sampled row" : "row")}`;
    form.querySelector("[type=reset]").hidden = tests.length === 0;
    this.sum(rows, tests.length > 0);
  }

  sorted(rows) {
    const [column, order] = (this.state.get("sort") ?? "").split("-");
    this.headings.forEach((it) => (it.ariaSort = String(it.cellIndex) === column ? order : null));
    if (!order || !this.headings[column]) return rows;
    const sign = order === "descending" ? -1 : 1;
    if (column < Listing.FIRST_NUMBER) {
      const { compare } = new Intl.Collator("en", { numeric: true });
      const text = (row) => row.tr.cells[column].textContent;
      return rows.sort((a, b) => sign * compare(text(a), text(b)));
    }
    // A difference counts by its size. What was not measured comes last, either way.
    const key = ({ tr: { cells: { [column]: cell } } }) => {
      const number = parseInt(cell.dataset.n ?? cell.textContent.replace(/[,±]/g, ""));
      return Number.isNaN(number) ? Number.MAX_VALUE : sign * Math.abs(number);
    };
    return rows.map((row) => [key(row), row]).sort(([a], [b]) => a - b).map(([, row]) => row);
  }

  // Adds a line to the foot for the rows that pass the filter.
  sum(rows, isFiltered) {
    this.subtotal?.remove();
    if (!isFiltered) return;
    this.subtotal = this.table.tFoot.rows[0].cloneNode(true);
    const [heading, ...cells] = this.subtotal.cells;
    heading.textContent = `Matching${this.isSample ? " in the sample" : ""}: ${counted(rows.length, "function")}`;
    const total = (data) => {
      const numbers = data.filter((datum) => /\d/.test(datum));
      if (numbers.length === 0) return data.includes("?") ? NaN : null;
      return numbers.reduce((sum, number) => sum + Number(number), 0);
    };
    const written = (sum) => (sum === null ? "–" : Number.isNaN(sum) ? "not measured" : digits(sum));
    cells.forEach((cell, at) => {
      if (!("n" in cell.dataset)) return;
      const data = rows.map((row) => row.tr.cells[heading.colSpan + at].dataset);
      const [now, was] = [total(data.map((it) => it.n)), total(data.map((it) => it.was ?? it.n))];
      cell.textContent = written(now);
      cell.dataset.n = Number.isNaN(now) ? "?" : now;
      if (!this.table.matches(".pair")) return;
      const measured = data.map((it) => [it.was ?? it.n, it.n].map((datum) => parseInt(datum)));
      const shared = measured.filter((both) => both.every(Number.isFinite));
      const rise = shared.reduce((sum, [old, now]) => sum + now - old, 0);
      const difference = cells[at + 1];
      difference.textContent = shared.length ? (rise > 0 ? "+" : rise < 0 ? "" : "±") + digits(rise) : "";
      difference.className = rise > 0 ? "up" : rise < 0 ? "down" : "";
      if (shared.length && measured.filter((both) => both.some(Number.isFinite)).length > shared.length) {
        difference.append(element("small", { textContent: `${digits(shared.length)} in both` }));
      } else if (was !== null && !Object.is(was, now)) {
        cell.append(element("small", { textContent: `was ${written(was)}` }));
      }
    });
    this.table.tFoot.prepend(this.subtotal);
  }

  setOpen(row, isOpen) {
    row.opened?.remove();
    row.opened = isOpen ? this.opened(row.tr) : null;
    row.tr.classList.toggle("open", isOpen);
    row.tr.querySelector("button").ariaExpanded = isOpen;
    if (!isOpen) return;
    row.tr.after(row.opened);
    offerZoom(row.opened);
  }

  opened({ dataset: data, cells }) {
    const tr = document.importNode(document.getElementById("opened").content, true).firstChild;
    const cell = Object.assign(tr.firstChild, { colSpan: cells.length });
    const origin = `${data.file}, which is module ${data.module}`;
    for (const part of all("[data-of]", tr)) {
      const [text, command] = [{ ...data, origin }[part.dataset.of], data[`${part.dataset.of}Command`]];
      part.querySelector("p").textContent = text;
      if (command) part.querySelector("code").textContent = command;
      else part.querySelector(".command")?.remove();
      if (!text) part.remove();
    }
    const holder = document.getElementById(`picture-${data.own ?? data.other}`);
    const remark = data.own ? "past" in data && "past" : holder ? "other" : "none";
    all("[data-for]", tr).forEach((it) => it.dataset.for === remark || it.remove());
    const show = ("past" in data && data.baseCommand) || data.candidateCommand || data.baseCommand;
    if (data.own || !show?.includes("spvsweep show ")) tr.querySelector(".draw").remove();
    else tr.querySelector(".draw code").textContent = `${show} -o ${data.module}.svg`;
    if (holder) cell.append(pictures.get(holder).cloneNode(true));
    if (data.own) cell.querySelector("figcaption").remove();
    return tr;
  }
}

// As they are before any is enlarged.
const pictures = new Map(all("[id^=picture-]").map((holder) => {
  return [holder, document.importNode((holder.content ?? holder).firstElementChild, true)];
}));

document.documentElement.className = "live";
all("[data-first]").forEach(clip);
all("#functions").forEach((section) => new Listing(section));
all("details").forEach((it) => it.addEventListener("toggle", () => it.open && offerZoom(it)));
document.addEventListener("click", ({ target }) => target.matches(".copy") && copy(target));
addEventListener("beforeprint", () => {
  const closed = all("details:not([open])");
  closed.forEach((it) => (it.open = true));
  addEventListener("afterprint", () => closed.forEach((it) => (it.open = false)), { once: true });
});
