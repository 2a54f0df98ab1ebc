// Makes elements ready for the mouse and the keyboard. It follows snapshot.js in the same world, and throws plain words.
/* global nodeOf, labelOf, tidy, quoted, isShown */
/* exported aim, through, focusOn, fill, choose, scrollOn, fileInput */
const delay = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const drawn = () =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, 200); // A frame that is out of view is not drawn.
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(clearTimeout(timer))));
  });

function holds(outer, inner) {
  while (inner && inner !== outer) inner = inner.assignedSlot ?? inner.parentNode ?? inner.host;
  return !!inner;
}

function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  for (let inner; (inner = found?.shadowRoot?.elementFromPoint(x, y)) && inner !== found;) found = inner;
  return found;
}

const coveredBy = (other) =>
  other ? `it is covered by ${labelOf(other)} ${quoted(tidy(other.textContent, 60))}` : "it is out of view";

// A point at which a click would reach the element, or why there is none.
function pointOn(element) {
  const targets = [element, ...(element.labels ?? [])];
  let why = "it is not visible";
  for (const box of targets.flatMap((each) => [...each.getClientRects()])) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (left >= right || top >= bottom) continue;
    for (const [across, down] of [
      [0.5, 0.5],
      [0.1, 0.5],
      [0.9, 0.5],
      [0.5, 0.1],
      [0.5, 0.9],
    ]) {
      const point = { x: left + (right - left) * across, y: top + (bottom - top) * down };
      const hit = elementAt(point.x, point.y);
      // A row's own button, say, is not the row.
      const control = hit?.closest("a[href], button, input, select, textarea");
      const isInner = control && control !== element && targets.some((each) => each.contains(control));
      if (!isInner && targets.some((each) => holds(each, hit))) return point;
      why = coveredBy(hit);
    }
  }
  return why;
}

// Gives a page two seconds to enable the element, or to take away what covers it.
async function whenReady(ref, attempt) {
  for (const deadline = performance.now() + 2000; ; await delay(25)) {
    const outcome = await attempt(nodeOf(ref));
    if (typeof outcome !== "string") return outcome;
    if (performance.now() > deadline) throw `Nothing was done with e${ref}: ${outcome}.`;
  }
}

const isDisabled = (element) => element.matches(":disabled") || element.ariaDisabled === "true";

function aim(ref, clicks) {
  return whenReady(ref, async (element) => {
    if (clicks && element.localName === "select") throw `e${ref} is a list: use the action select.`;
    if (clicks && isDisabled(element)) return "it is disabled";
    if (window === top && typeof pointOn(element) !== "string") return pointOn(element);
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    await drawn(); // The mouse goes by what was last drawn.
    return pointOn(element);
  });
}

// From a frame's point to that of the document which holds it.
function through(ref, { x, y }) {
  return whenReady(ref, (frame) => {
    const box = frame.getBoundingClientRect();
    const { paddingLeft, paddingTop } = getComputedStyle(frame);
    const scale = box.width / frame.offsetWidth;
    const point = {
      x: box.left + (frame.clientLeft + parseFloat(paddingLeft) + x) * scale,
      y: box.top + (frame.clientTop + parseFloat(paddingTop) + y) * scale,
    };
    const hit = elementAt(point.x, point.y);
    return hit === frame ? point : coveredBy(hit);
  });
}

function focusOn(ref) {
  return whenReady(ref, (element) => {
    if (isDisabled(element)) return "it is disabled";
    if (!isShown(element)) return "it is not visible";
    element.focus();
    return element.matches(":focus-within") || "it does not take the keyboard";
  });
}

function announce(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// Selects a field's text, to be typed over. False for a date or the like, which it sets at once.
async function fill(ref, text) {
  const element = nodeOf(ref);
  const isText = element.matches(
    "textarea, input:not([type=checkbox], [type=radio], [type=file], [type=submit], [type=button])",
  );
  if (!isText && !element.isContentEditable) throw `e${ref} is no text field.`;
  if (element.readOnly) throw `e${ref} is read-only.`;
  await focusOn(ref);
  if (isText && /^(date|datetime-local|month|week|time|color|range)$/.test(element.type)) {
    const before = element.value;
    element.value = text;
    if (element.value !== text.toLowerCase() && element.value !== text) {
      element.value = before;
      throw `e${ref} does not take that as a ${element.type}. Write dates and times as in 2031-12-24 and 18:30.`;
    }
    announce(element);
    return false;
  }
  if (isText) element.select();
  else getSelection().selectAllChildren(element);
  return true;
}

function choose(ref, wanted) {
  const element = nodeOf(ref).control ?? nodeOf(ref);
  if (element.localName !== "select") throw `e${ref} is no native list: click it, and then the option.`;
  if (isDisabled(element)) throw `e${ref} is disabled.`;
  if (wanted.length > 1 && !element.multiple) throw `e${ref} takes only one option.`;
  const options = [...element.options].filter((option) => !isDisabled(option));
  const chosen = wanted.map((text) => {
    const tests = [
      (o) => o.label === text,
      (o) => o.value === text,
      (o) => o.label.toLowerCase() === text.toLowerCase(),
    ];
    const option = tests.map((test) => options.find(test)).find(Boolean);
    if (option) return option;
    throw `e${ref} has no option ${quoted(text)}. It has ${tidy(options.map((o) => quoted(o.label)).join(", "), 1500)}.`;
  });
  for (const option of element.options) option.selected = chosen.includes(option);
  announce(element);
}

// Into view, or without a reference by so many windows' heights.
async function scrollOn(ref, screens) {
  if (ref) {
    nodeOf(ref).scrollIntoView({ block: "center", behavior: "instant" });
  } else {
    let box = elementAt(innerWidth / 2, innerHeight / 2);
    const scrolls = () => box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY);
    while (box && (box === document.body || !scrolls())) box = box.parentElement;
    (box ?? window).scrollBy({ top: screens * innerHeight * 0.9, behavior: "instant" });
  }
  await drawn();
}

function fileInput(ref) {
  const element = nodeOf(ref).control ?? nodeOf(ref);
  if (element.type !== "file") throw `e${ref} is no file field. Click it, and then upload without a ref.`;
  return element;
}

// A link such as mailto: would start another program, or ask to.
window.navigation?.addEventListener("navigate", (event) => {
  if (/^(https?|file|about|data|blob):/.test(event.destination.url)) return;
  event.preventDefault();
  console.warn(`tenon did not follow ${event.destination.url}`);
});
