// Describes a document for the model. It runs in a world of its own in each frame, which the page cannot reach.
/* exported snapshot, nodeOf, adopt, isUntouched */
const refs = new WeakMap();
let nodes = new Map();
let labelsOf = new Map(); // An element's own `labels` searches the whole document, for each element anew.

// Whether the document is as the last snapshot found it, which saves taking another before an action.
let isChanged = true;
const watcher = new MutationObserver(() => {
  isChanged = true;
  watcher.disconnect();
});
function enter(root) {
  watcher.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const label of root.querySelectorAll("label"))
    labelsOf.set(label.control, [...(labelsOf.get(label.control) ?? []), label]);
}
const isUntouched = (ref) => !isChanged && nodes.has(ref);

const words = (text) => new Set(text.split(" "));
const controls = words(
  "link button textbox searchbox checkbox radio switch combobox listbox option slider spinbutton tab treeitem " +
    "menuitem menuitemcheckbox menuitemradio file clickable canvas iframe",
);
const regions = words("navigation main dialog alertdialog alert status form search menu tablist tabpanel group tree");
const fields = words("textbox searchbox combobox slider spinbutton file");
const fieldTags = words("input textarea select iframe");
const items = words("row listitem article");
const unseen = words("script style template noscript head option datalist");
const tagRoles = {
  button: "button", summary: "button", textarea: "textbox", select: "combobox", canvas: "canvas", iframe: "iframe",
  frame: "iframe", nav: "navigation", main: "main", dialog: "dialog", form: "form", fieldset: "group", li: "listitem",
  article: "article", tr: "row", td: "cell", th: "cell", img: "img", svg: "img", progress: "progressbar",
  meter: "progressbar",
}; // prettier-ignore
const inputRoles = {
  button: "button", submit: "button", reset: "button", image: "button", checkbox: "checkbox", radio: "radio",
  range: "slider", number: "spinbutton", file: "file",
}; // prettier-ignore

const tidy = (text, limit) => {
  if (!text) return "";
  const plain = text.replace(/\s+/g, " ").trim();
  return plain.length > limit ? `${plain.slice(0, limit)}…` : plain;
};
const quoted = (text) => JSON.stringify(text);
const isShown = (element) => element.checkVisibility({ visibilityProperty: true });

function childrenOf(node, tag) {
  const assigned = tag === "slot" && node.assignedNodes?.();
  if (assigned?.length) return assigned;
  if (tag === "details" && !node.open) return [...node.querySelectorAll(":scope > summary")];
  const children = []; // This is several times as fast as childNodes.
  for (let each = (node.shadowRoot ?? node).firstChild; each; each = each.nextSibling) children.push(each);
  return children;
}

function roleOf(element) {
  const given = element.getAttribute("role")?.split(" ")[0];
  if (given) return /cell$|header$/.test(given) ? "cell" : given;
  const tag = element.localName;
  if (tag === "a") return element.hasAttribute("href") ? "link" : "";
  if (tag === "input") return inputRoles[element.type] ?? "textbox";
  if (/^h[1-6]$/.test(tag)) return "heading";
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
  return tagRoles[tag] ?? "";
}

function textIn(node, without) {
  const tag = node.localName;
  if (!tag) return node.nodeType === Node.TEXT_NODE ? node.data : "";
  if (node === without || unseen.has(tag)) return "";
  const { display } = getComputedStyle(node);
  if (display === "none" || node.ariaHidden === "true") return "";
  let text = node.ariaLabel || node.getAttribute("alt") || "";
  if (!text) for (const each of childrenOf(node, tag)) text += textIn(each, without);
  return display === "inline" && tag !== "br" ? text : ` ${text} `;
}

function nameOf(element, role) {
  const labellers = element.getAttribute("aria-labelledby")?.split(" ");
  const isField = fieldTags.has(element.localName) || element.isContentEditable;
  const labels = labelsOf.get(element) ?? [];
  const name = (text) => tidy(text, 200);
  return (
    name(labellers?.map((id) => element.getRootNode().getElementById(id)?.textContent).join(" ")) ||
    name(element.ariaLabel) ||
    name(labels.map((label) => textIn(label, element)).join(" ")) ||
    name(element.getAttribute("alt") ?? (role === "button" && isField ? element.value || element.type : "")) ||
    name(controls.has(role) && !isField && role !== "listbox" ? textIn(element) : "") ||
    name(role === "img" ? element.querySelector("title")?.textContent : "") ||
    name(element.getAttribute("placeholder") || element.getAttribute("title"))
  );
}

function statesOf(element, role) {
  const states = [];
  const { localName: tag, type } = element;
  if (role === "link" && tag === "a" && !/^(#?$|javascript:)/.test(element.getAttribute("href") ?? ""))
    states.push(tidy(element.getAttribute("href"), 80));
  if (tag === "select") {
    const labels = (options) => [...options].slice(0, 25).map((option) => quoted(tidy(option.label, 60)));
    const more = element.length > 25 ? "…" : "";
    states.push(`=${labels(element.selectedOptions)} of ${labels(element.options)}${more}`);
  } else if (fields.has(role)) {
    if (tag === "input" && role === "textbox" && type !== "text") states.push(type);
    const value = element.value ?? element.ariaValueNow ?? (element.isContentEditable ? element.innerText : "");
    if (value) states.push(`=${quoted(type === "password" ? "•••" : tidy(String(value), 500))}`);
  }
  const flags = {
    checked: element.checked || element.ariaChecked === "true",
    pressed: element.ariaPressed === "true",
    selected: element.ariaSelected === "true",
    expanded: element.ariaExpanded === "true" || (tag === "summary" && element.parentElement.open),
    collapsed: element.ariaExpanded === "false" || (tag === "summary" && !element.parentElement.open),
    disabled: element.matches(":disabled") || element.ariaDisabled === "true",
    required: element.required,
    invalid: element.ariaInvalid === "true" || element.matches(":user-invalid"),
  };
  return states.concat(Object.keys(flags).filter((flag) => flags[flag]));
}

function labelOf(element) {
  const [first] = element.classList;
  return element.localName + (element.id ? `#${element.id}` : first ? `.${first}` : "");
}

function nodeOf(ref) {
  const node = nodes.get(ref);
  if (!node?.isConnected) throw `e${ref} has just left the page.`;
  return node;
}

// Gives the one element that a selector matches a reference, which is `next` if it has none.
function adopt(selector, next) {
  const all = [...document.querySelectorAll(selector)];
  const found = all.length > 1 ? all.filter(isShown) : all;
  if (found.length !== 1) throw `${all.length} elements match ${selector}, so nothing was done.`;
  if (!refs.has(found[0])) refs.set(found[0], next);
  nodes.set(refs.get(found[0]), found[0]);
  return refs.get(found[0]);
}

// Text flows as it does on the page, a line for each block, with each control where it stands.
function snapshot(next) {
  const lines = [];
  const elements = [];
  const said = []; // The pieces of text so far, and of links' names.
  let plainPieces = 0;
  const placeless = []; // The elements whose surroundings are not known yet.
  let line = "", marker = "", indent = "", openItems = 0; // prettier-ignore
  nodes = new Map();
  labelsOf = new Map();
  isChanged = false;
  enter(document);

  function endLine() {
    if (line.trim()) {
      lines.push(indent + marker + line.replace(/ +/g, " ").trim().replaceAll("\0", " "));
      marker = "";
    }
    line = "";
  }

  function addControl(element, role, source = element) {
    if (!refs.has(element)) refs.set(element, next++);
    const ref = refs.get(element);
    const name = nameOf(source, role);
    const key = ["id", "data-testid", "name", "href"].map((each) => source.getAttribute(each)).find(Boolean) ?? "";
    nodes.set(ref, element);
    elements.push({ ref, role, name, key: key.slice(0, 100), around: "" });
    placeless.push(elements.at(-1));
    if (role === "link") said.push(name);
    const parts = [
      `e${ref}`,
      role,
      name ? quoted(name) : labelOf(source).replace(/^iframe\b/, ""),
      ...statesOf(source, role),
    ];
    line += ` [${parts.filter(Boolean).join(" ")}] `;
  }

  // The nearest text tells like controls apart: that of their row, or else of what holds them.
  function place(element, isItem, from) {
    if (placeless.length === from.placeless || (openItems > 0 && !isItem) || element === document.body) return;
    const isTwin = (other) => other?.className === element.className && other?.localName === element.localName;
    const hasText = plainPieces > from.plainPieces;
    const repeats = element.className && [element.previousElementSibling, element.nextElementSibling].some(isTwin);
    if (!isItem && !hasText && !(repeats && said.length > from.said && placeless.length > from.placeless + 1)) return;
    const around = tidy(said.slice(from.said, from.said + 40).join(" "), 160);
    for (const each of placeless.splice(from.placeless))
      Object.assign(each, { around, in_item: !!(isItem || repeats) });
  }

  function addText(text, style) {
    if (text.trim()) plainPieces = said.push(text);
    if (style.whiteSpaceCollapse === "collapse") return (line += text.replace(/\s+/g, " "));
    for (const [n, piece] of text.split("\n").entries()) {
      if (n > 0) endLine();
      line += n > 0 ? piece.replace(/^ +/, (spaces) => "\0".repeat(spaces.length)) : piece; // Keeps its indent.
    }
  }

  function visit(element, outer) {
    const tag = element.localName;
    const isBare = !element.hasAttributes();
    if (unseen.has(tag) || (!isBare && (element.ariaHidden === "true" || element.inert))) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none" || style.contentVisibility === "hidden") return;
    if (element.shadowRoot) enter(element.shadowRoot);
    const isVisible = style.visibility === "visible";
    const field = tag === "label" && element.control;
    const standsIn = field && !isShown(field); // For a field that the page has styled away.
    const pointer = style.cursor === "pointer";
    const looksClickable = (pointer && !outer.pointer) || (!isBare && element.matches("[onclick], [draggable=true]"));
    const own = roleOf(standsIn ? field : element);
    const role = isVisible ? own : "";
    const isItem = items.has(role);
    const isBlock =
      !outer.inCell &&
      role !== "cell" &&
      (tag === "br" || !/^(inline|contents)/.test(display)) &&
      !(outer.inFlexRow && element.childElementCount === 0);
    const from = { said: said.length, placeless: placeless.length, plainPieces };
    const inner = {
      pointer,
      isMute: outer.isMute || !!field,
      inCell: outer.inCell || (role === "cell" && !element.querySelector("table, ul, p")),
      inFlexRow: display.endsWith("flex") && style.flexDirection === "row",
    };

    if (isBlock) endLine();
    else if (display !== "inline") line += " ";
    // So that a change to one field is one short line.
    if (!outer.inCell && (fields.has(role) || role === "iframe") && line.includes("[e")) endLine();
    const outerIndent = indent;
    if (role === "heading") marker += `${"#".repeat(element.ariaLevel ?? (Number(tag[1]) || 2))} `;
    if (role === "listitem" && !outer.inCell) marker = "- ";
    if (role === "cell") line += " | ";
    if (regions.has(role) && !outer.inCell) {
      const name = nameOf(element, role);
      endLine();
      line = `${role}${name && ` ${quoted(name)}`}:`;
      endLine();
      indent += " ";
    } else if ((tag === "ul" || tag === "ol") && element.closest("li")) {
      indent += " ";
    }
    const linesBefore = lines.length;

    let descends = role !== "img" && role !== "progressbar";
    if (controls.has(role) || (looksClickable && isVisible && !field && !element.matches("html, body"))) {
      const holdsMore =
        element.firstElementChild && element.querySelector("a[href], button, input, select, textarea, [role]");
      addControl(element, controls.has(role) ? role : "clickable", standsIn ? field : element);
      const isCut = elements.at(-1).name.endsWith("…");
      descends = !fieldTags.has(tag) && !standsIn && (!!holdsMore || isCut);
      inner.isMute = !isCut;
    } else if (!descends) {
      const name = nameOf(element, role);
      const value = role === "img" ? "" : ` =${element.ariaValueNow ?? element.value}`;
      const isBroken = tag === "img" && element.complete && element.naturalWidth === 0;
      if (name || value || isBroken) line += ` [${role} ${quoted(name)}${value}${isBroken ? " broken" : ""}] `;
    }

    openItems += isItem;
    for (const child of descends ? childrenOf(element, tag) : []) {
      if (child.localName) visit(child, inner);
      else if (isVisible && !inner.isMute && child.nodeType === Node.TEXT_NODE) addText(child.data, style);
    }
    openItems -= isItem;
    place(element, isItem, from);

    if (isBlock || indent !== outerIndent || role === "iframe") endLine();
    if (regions.has(role) && !outer.inCell && lines.length === linesBefore) lines.pop();
    if (role === "heading" || role === "listitem") marker = "";
    indent = outerIndent;
  }

  // Behind a modal dialog nothing can be used.
  const root = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body ?? document.documentElement;
  if (root) visit(root, {});
  endLine();
  const text = lines
    .map((each) => (each.length > 2000 ? each.replace(/(.{2000})(?=.)/gu, "$1\n") : each))
    .join("\n")
    .slice(0, 2_000_000);
  return JSON.stringify({ title: tidy(document.title, 200), address: location.href, text, elements, next });
}
