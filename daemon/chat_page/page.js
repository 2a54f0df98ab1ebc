// Runs in a chat page, with the site file and the name of what to do. It leaves nothing behind there.
(site, action) => {
  const all = (key, within = document) => {
    try {
      return site[key] ? [...within.querySelectorAll(site[key])] : [];
    } catch {
      throw new Error(`invalid:${key}`);
    }
  };
  const shown = (key) => all(key).filter((element) => element.checkVisibility({ visibilityProperty: true }));
  const isOwn = location.origin === new URL(site.url).origin;
  const input = isOwn ? shown("input").at(-1) : undefined;
  const send = shown("send").findLast((button) => !button.disabled && button.ariaDisabled !== "true");

  if (action === "send") return send?.click();
  if (action === "stop") return shown("stop").at(-1)?.click();
  if (action === "focus") {
    input?.focus();
    const isFocused = input?.contains(document.activeElement) ?? false;
    if (isFocused) document.execCommand("selectAll");
    return isFocused;
  }

  const limits = shown("limit").filter((element) => {
    try {
      return new RegExp(site.limit_text ?? "", "i").test(element.textContent);
    } catch {
      throw new Error("invalid:limit_text");
    }
  });
  const obstacle = () => {
    if (shown("challenge").length > 0) return "challenge";
    if (shown("sign_in").length > 0 || (!isOwn && location.protocol.startsWith("http"))) return "sign_in";
    return limits.length > 0 ? "limit" : null;
  };

  // The copy is in a document of its own, where it loads no image and starts no custom element.
  const htmlOf = (reply) => {
    if (!reply || limits.some((limit) => reply.contains(limit))) return "";
    const copy = document.implementation.createHTMLDocument().importNode(reply, true);
    for (const element of all("ignore", copy)) element.remove();
    for (const block of copy.querySelectorAll("pre")) {
      const code = site.code ? all("code", block)[0] : block.querySelector("code");
      if (code) block.replaceChildren(code);
    }
    return copy.innerHTML;
  };

  const replies = isOwn ? all("reply").filter((reply) => !reply.parentElement?.closest(site.reply)) : [];
  return {
    url: location.href,
    obstacle: obstacle(),
    has_input: Boolean(input),
    typed: (input?.value ?? input?.textContent ?? "").replace(/[^a-z0-9]/gi, "").length,
    can_send: Boolean(send),
    is_busy: shown("busy").length > 0,
    replies: replies.length,
    html: htmlOf(replies.at(-1)),
  };
}
