// What a user does in each interface. A wait is for a pattern, and ends when that has been drawn.
//
//   fresh()  mode(name)  type(text)  enter(shown)  enterUntilAsked()  allow(shown)
//   review(timed, shown)  resume(timed, session, shown)  list(timed, shown)  search(timed, words, shown)
//
// The last four get ready, pass the user's last action to `timed`, and close what they opened.
export const interfaces = {
  cli: async (box) => (await import("./terminal.js")).commandLine(box),
  terminal: async (box) => (await import("./terminal.js")).terminal(box),
  neovim: async (box) => (await import("./neovim.js")).neovim(box),
  vscode: async (box) => (await import("./chat.js")).vscode(box),
  web: async (box) => (await import("./chat.js")).web(box),
  acp: async (box) => (await import("./acp.js")).acp(box),
};
